#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

namespace limber::vision {

/// All that may set an object apart from its surroundings in one frame. The maps have one size.
struct AppearanceMaps {
  /// `later` are images of the next few frames, or none. `depth_m` may be empty.
  AppearanceMaps(cv::Mat3b image, std::span<const cv::Mat3b> later = {}, const cv::Mat1f& depth_m = {});

  /// Those of a window, at another size.
  [[nodiscard]] AppearanceMaps part(const cv::Rect& window, cv::Size size) const;

  /// From 0 to 1: how much of a mask's outline lies on a step in colour, motion or depth.
  [[nodiscard]] double outline_strength(const cv::Mat1b& mask) const;

  cv::Mat3b colour;
  cv::Mat2f motion;  ///< Against the background's, in units of the flow's noise. Empty if there is none.
  cv::Mat1f depth;   ///< Its logarithm, in units of a step that parts two things. Empty if there is none.
  cv::Mat1b is_measured;  ///< Where that has been measured, or nearly so.
};

}  // namespace limber::vision
