#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string_view>

namespace limber::recordings {

/// The orientation, from 1 to 8, in a block of EXIF tags. It is 1, as stored, if there is none.
[[nodiscard]] int exif_orientation(std::string_view tags);

/// The pixels as viewers show an image of this orientation.
[[nodiscard]] cv::Mat turned_upright(const cv::Mat& pixels, int orientation);

/// When a photograph was taken, in seconds of its camera's calendar. Nothing unless it is a JPEG file that
/// says.
[[nodiscard]] std::optional<double> exif_time_s(const std::filesystem::path& file);

}  // namespace limber::recordings
