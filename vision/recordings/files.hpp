#pragma once

#include <cstddef>
#include <filesystem>
#include <ios>
#include <stdexcept>
#include <string>
#include <string_view>

namespace limber::recordings {

/// Data that breaks its format or a limit. The message is only the cause: whoever knows the file adds the
/// rest.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws an InputError that reads "FILE: PROBLEM".
[[noreturn]] void reject(const std::filesystem::path& file, std::string_view problem);

/// The content of a file or pipe. Throws InputError if it is missing, unreadable or longer than `limit_mib`.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& file, std::size_t limit_mib);

/// Throws std::system_error unless all of `bytes` is written.
void write_bytes(const std::filesystem::path& file, std::string_view bytes, std::ios::openmode mode = {});

/// Of the files that limber stores with a recording.
inline constexpr int recording_format_version = 1;

/// Throws InputError if a file states a later format than `known`.
void require_known_version(const std::filesystem::path& file, double stated, int known);

/// The name under which limber writes a frame's file: "000042.png" for 42 and ".png".
[[nodiscard]] std::string frame_file_name(std::size_t frame, std::string_view ending);

}  // namespace limber::recordings
