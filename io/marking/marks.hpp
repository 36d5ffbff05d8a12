#pragma once

#include <limber/vision/frame.hpp>

namespace limber::io {

/// That of the image on which users mark a frame.
[[nodiscard]] inline cv::Size drawn_size(const Frame& frame) {
  return frame.undistortion.sources.empty() ? frame.size() : frame.undistortion.stored_size;
}

/// The part of a box that is in an image. Throws InputError if next to none is.
[[nodiscard]] cv::Rect box_within(const cv::Rect& box, cv::Size size);

/// As a first mask has them: one object alone is white.
[[nodiscard]] cv::Mat as_first_mask(const cv::Mat& labels);

}  // namespace limber::io
