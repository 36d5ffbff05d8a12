#pragma once

#include <filesystem>
#include <limber/trackers/tracker.hpp>

namespace limber {

/// Reads a mesh, a learned shape or a template. A name such as 0.4x0.3m that no file has is a rectangle of
/// that size. Throws InputError, with the file's name, if it is none of them.
[[nodiscard]] Shape read_shape(const std::filesystem::path& file);

/// Throws std::system_error if the file cannot be written.
void write_shape(const std::filesystem::path& file, const LearnedShape& shape);

}  // namespace limber
