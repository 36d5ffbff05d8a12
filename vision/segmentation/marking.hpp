#pragma once

#include <opencv2/core/mat.hpp>

namespace limber::vision {

// Each guesses the object that a person means, and gives it as 255 in a mask of the image's size. The mask
// is all 0 if nothing stands out.

/// What fills `box`, which lies within the image, and differs from its surroundings.
[[nodiscard]] cv::Mat1b object_in_box(const cv::Mat3b& image, const cv::Rect& box);

/// The patch of one colour around `pixel` that has the sharpest border.
[[nodiscard]] cv::Mat1b object_at_pixel(const cv::Mat3b& image, cv::Point pixel);

}  // namespace limber::vision
