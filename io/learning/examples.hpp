#pragma once

#include <filesystem>
#include <limber/trackers/learning.hpp>

namespace limber::io {

/// The examples in a folder of landmark files, meshes or masks, in one table, or in a result of `limber
/// track`. Throws InputError for a file that cannot be read.
[[nodiscard]] std::vector<ShapeExample> read_examples(const std::filesystem::path& source);

}  // namespace limber::io
