#pragma once

#include <limber/trackers/result.hpp>
#include <map>
#include <vector>

namespace limber::tracking {

/// Each non-zero value of `labels` with its pixels, in one pass over the frame however many there are.
[[nodiscard]] std::map<int, Mask> masks_by_label(const cv::Mat1w& labels);

/// The pixels of a mask within any box of the frame.
[[nodiscard]] cv::Mat1b pixels_in(const Mask& mask, const cv::Rect& box);

/// The results' masks as one image of their labels. Where two claim a pixel, the later has it.
[[nodiscard]] cv::Mat1w label_image(const std::vector<Result>& results, cv::Size size);

/// The label of the mask nearest to `pixel`. There must be one.
[[nodiscard]] int nearest_label(const std::map<int, Mask>& masks, const Eigen::Vector2d& pixel);

}  // namespace limber::tracking
