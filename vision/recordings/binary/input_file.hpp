#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace limber::recordings {

/// The most that one record, chunk or message may hold, packed or unpacked.
inline constexpr std::uint64_t max_block_bytes = 256U << 20U;

/// Throws Malformed if `size` is over that.
void require_block_size(std::uint64_t size);

/// A file that is read in pieces, at any place. It is not mapped, since what was read would count as memory.
class InputFile {
 public:
  /// Throws InputError if it cannot be opened.
  explicit InputFile(const std::filesystem::path& file);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool holds(std::uint64_t place, std::uint64_t count) const {
    return place <= size_ && count <= size_ - place;
  }

  /// Throws Malformed if the file ends before these bytes do, or if they are too many.
  [[nodiscard]] std::string read(std::uint64_t place, std::uint64_t count);

  /// The same, but only as many as there are.
  [[nodiscard]] std::string read_some(std::uint64_t place, std::uint64_t count);

 private:
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

}  // namespace limber::recordings
