#pragma once

#include <filesystem>
#include <string_view>
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

/// Decodes `bytes`, the content of `file`, to grey or BGR. OpenCV cannot stand in: it returns a damaged
/// image as if it were whole.
[[nodiscard]] StoredImage decode_jpeg(const std::filesystem::path& file, std::string_view bytes);

}  // namespace limber::recordings
