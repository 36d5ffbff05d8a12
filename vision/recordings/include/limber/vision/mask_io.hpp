#pragma once

#include <filesystem>
#include <limber/vision/frame.hpp>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber {

/// Reads a mask: 0 on the background, and on each object its label. A label is a palette index or the value
/// of a flat region. A soft edge is no label: it is cut at half its height. The image is 8-bit, or 16-bit if
/// a label needs that.
/// Throws InputError if the file cannot be read.
[[nodiscard]] DrawnMask read_mask(const std::filesystem::path& file);

/// Reads a mask that was drawn on the image that `frame` was made from, and gives it as it lies in the
/// frame: with lens distortion undone. Throws InputError also if it has another size.
[[nodiscard]] cv::Mat read_mask(const std::filesystem::path& file, const Frame& frame);

/// Writes an 8- or 16-bit mask as a grey PNG.
void write_mask(const std::filesystem::path& file, const cv::Mat& mask);

/// The non-zero values of an 8- or 16-bit mask, in rising order.
[[nodiscard]] std::vector<int> mask_labels(const cv::Mat& mask);

}  // namespace limber
