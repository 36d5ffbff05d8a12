#pragma once

#include <opencv2/core/mat.hpp>

namespace limber {

/// Turns an 8-bit picture into labels: each flat region keeps its value, and a soft edge is cut at half its
/// height and joins the nearest region. With no flat region, all is one object.
[[nodiscard]] cv::Mat harden_edges(const cv::Mat& values);

/// For each pixel, the non-zero value of `labels` that lies nearest. There must be one.
[[nodiscard]] cv::Mat nearest_labels(const cv::Mat& labels);

}  // namespace limber
