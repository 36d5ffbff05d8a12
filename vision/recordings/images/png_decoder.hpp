#pragma once

#include <filesystem>
#include <string_view>

#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

/// Decodes `bytes`, the content of `file`. OpenCV cannot stand in: it hides palette indices, and prints
/// libpng's complaints instead of returning them.
[[nodiscard]] StoredImage decode_png(const std::filesystem::path& file, std::string_view bytes);

}  // namespace limber::recordings
