#include "vision/recordings/files.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <limber/error.hpp>
#include <system_error>

namespace limber::recordings {

namespace fs = std::filesystem;

void reject(const fs::path& file, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", file.string(), problem));
}

std::string read_bytes(const fs::path& file, std::size_t limit_mib) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (status.type() == fs::file_type::not_found) {
    reject(file, "there is no such file. Check the path.");
  }
  if (fs::is_directory(status)) {
    reject(file, "this is a folder. Name a file.");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    reject(file, fmt::format("cannot be opened ({}). Check its permissions.",
                             std::generic_category().message(errno)));
  }
  const auto check_size = [&](std::size_t size) {
    if (size > limit_mib << 20U) {
      reject(file,
             fmt::format("larger than the limit of {} MiB. Check that it is the right file.", limit_mib));
    }
  };
  std::string bytes;
  if (fs::is_regular_file(status)) {
    const std::size_t size = fs::file_size(file);
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), stream.gcount());
    check_size(bytes.size());
  }
  if (stream.bad()) {
    reject(file, "cannot be read to its end. Check the disk that it is on.");
  }
  return bytes;
}

void write_bytes(const fs::path& file, std::string_view bytes, std::ios::openmode mode) {
  std::ofstream stream(file, std::ios::binary | mode);
  stream << bytes;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
}

void require_known_version(const fs::path& file, double stated, int known) {
  if (stated > known) {
    reject(file, fmt::format("has format_version {}, and this limber reads up to {}. Use a newer limber.",
                             stated, known));
  }
}

std::string frame_file_name(std::size_t frame, std::string_view ending) {
  return fmt::format("{:06}{}", frame, ending);
}

}  // namespace limber::recordings
