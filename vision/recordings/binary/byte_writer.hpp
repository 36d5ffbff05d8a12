#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace limber::recordings {

/// Appends values to some bytes, as a little-endian ByteReader takes them off.
class ByteWriter {
 public:
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  ByteWriter& append(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  template <typename... Numbers>
  ByteWriter& write(Numbers... numbers) {
    (write_one(numbers), ...);
    return *this;
  }

  /// Bytes after their 32-bit length.
  ByteWriter& sized(std::string_view bytes) {
    return write(static_cast<std::uint32_t>(bytes.size())).append(bytes);
  }

 private:
  template <typename Number>
  void write_one(Number number) {
    auto bytes = std::bit_cast<std::array<char, sizeof(Number)>>(number);
    if (std::endian::native != std::endian::little) {
      std::ranges::reverse(bytes);
    }
    bytes_.append(bytes.data(), bytes.size());
  }

  std::string bytes_;
};

}  // namespace limber::recordings
