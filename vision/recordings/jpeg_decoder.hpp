#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>

namespace limber {

/// Decodes `bytes`, the content of `file`, to grey or BGR. OpenCV cannot stand in: it returns a damaged
/// picture as if it were whole.
[[nodiscard]] cv::Mat decode_jpeg(const std::filesystem::path& file, std::string_view bytes);

}  // namespace limber
