#pragma once

#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

/// What `read_mask` makes of an image that lies in `file`.
[[nodiscard]] cv::Mat labels_of(const StoredImage& image, const std::filesystem::path& file);

/// Turns an 8-bit image into labels: each flat region keeps its value, and a soft edge is cut at half its
/// height and joins the nearest region. With no flat region, all is one object.
[[nodiscard]] cv::Mat harden_edges(const cv::Mat& values);

/// The non-zero values of an 8- or 16-bit image that lie in lines or specks, and fill no patches.
[[nodiscard]] std::vector<int> thin_values(const cv::Mat& values);

/// Whether nearly every value of an 8- or 16-bit image fills patches, as labels do and soft edges do not.
[[nodiscard]] bool is_made_of_blobs(const cv::Mat& values);

}  // namespace limber::recordings
