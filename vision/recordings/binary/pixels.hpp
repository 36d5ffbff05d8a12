#pragma once

#include <bit>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string_view>

namespace limber::recordings {

/// An image as a camera's driver hands it over.
struct RawImage {
  std::string_view encoding;  ///< By its name in ROS, such as "rgb8", "16UC1" or "yuv422".
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::string_view bytes;
  std::uint64_t row_bytes = 0;  ///< 0 if rows are not padded.
  std::endian order = std::endian::little;
};

/// Throws Malformed if an image of this size is empty or over the limits.
[[nodiscard]] cv::Size checked_size(std::uint64_t width, std::uint64_t height);

/// A copy as BGR, or with its one channel. Throws Malformed for an unknown encoding or too few bytes.
[[nodiscard]] cv::Mat pixels_of(const RawImage& image);

}  // namespace limber::recordings
