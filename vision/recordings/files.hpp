#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace limber {

/// Throws an InputError that reads "FILE: PROBLEM".
[[noreturn]] void reject(const std::filesystem::path& file, std::string_view problem);

/// The content of a file or pipe. Throws InputError if it is missing, unreadable or longer than `limit_mib`.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& file, std::size_t limit_mib);

/// Throws std::system_error unless all of `bytes` is written.
void write_bytes(const std::filesystem::path& file, std::string_view bytes);

/// The name under which limber writes a frame's file: "000042.png" for 42 and ".png".
[[nodiscard]] std::string frame_file_name(std::size_t frame, std::string_view ending);

}  // namespace limber
