#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "vision/recordings/files.hpp"

namespace limber::recordings {

/// Takes values off the front of some bytes. Throws Malformed rather than read past their end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes, std::endian order = std::endian::little)
      : rest_(bytes), order_(order) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool empty() const { return rest_.empty(); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) {
      throw Malformed("a length in it reaches past the end of its data");
    }
    const std::string_view part = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return part;
  }

  template <typename Number>
  Number read() {
    std::array<char, sizeof(Number)> bytes{};
    take(bytes.size()).copy(bytes.data(), bytes.size());
    if (order_ != std::endian::native) {
      std::ranges::reverse(bytes);
    }
    return std::bit_cast<Number>(bytes);
  }

  /// Bytes that follow their 32-bit length.
  std::string_view sized() { return take(read<std::uint32_t>()); }

 private:
  std::string_view rest_;
  std::endian order_;
};

}  // namespace limber::recordings
