#pragma once

#include <filesystem>

#include "shapes/mapping/wrinkles.hpp"

// A file of wrinkles holds its examples, from which they are learned again when it is read.
namespace limber::io {

/// From two folders of meshes, or results. Returns the number of examples. Throws InputError.
std::size_t learn_wrinkles(const std::filesystem::path& coarse, const std::filesystem::path& fine,
                           const std::filesystem::path& out, bool overwrite);

[[nodiscard]] shapes::Wrinkles read_wrinkles(const std::filesystem::path& file);

}  // namespace limber::io
