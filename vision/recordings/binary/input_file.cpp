#include "vision/recordings/binary/input_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vision/recordings/files.hpp"

namespace limber::recordings {

void require_block_size(std::uint64_t size) {
  if (size > max_block_bytes) {
    throw Malformed(
        fmt::format("a block of {} bytes is over the limit of {} MiB", size, max_block_bytes >> 20U));
  }
}

InputFile::InputFile(const std::filesystem::path& file) : stream_(file, std::ios::binary) {
  std::error_code error;
  size_ = std::filesystem::file_size(file, error);
  if (error || !stream_) {
    reject(file, "cannot be opened. Check that it is there, and its permissions.");
  }
}

std::string InputFile::read(std::uint64_t place, std::uint64_t count) {
  if (!holds(place, count)) {
    throw Malformed("a length in it reaches past the end of the file");
  }
  require_block_size(count);
  std::string bytes(count, '\0');
  if (!stream_.seekg(static_cast<std::streamoff>(place)).read(bytes.data(), std::ssize(bytes))) {
    stream_.clear();
    throw Malformed("the disk does not give all of it");
  }
  return bytes;
}

std::string InputFile::read_some(std::uint64_t place, std::uint64_t count) {
  place = std::min(place, size_);
  return read(place, std::min(count, size_ - place));
}

}  // namespace limber::recordings
