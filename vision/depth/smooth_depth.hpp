#pragma once

#include "vision/observation.hpp"

namespace limber::vision {

/// Smooth depth anywhere in or near a mask, from planes fitted to the known depths around.
class SmoothDepth {
 public:
  SmoothDepth(const Observation& frame, const cv::Mat1b& mask);

  /// Widens the neighbourhood from `radius_px` until it holds enough depths.
  [[nodiscard]] double at(const Eigen::Vector2d& pixel, double radius_px) const;

  /// Whether the line between two pixels passes from one layer to another.
  [[nodiscard]] bool steps_between(const Eigen::Vector2d& from, const Eigen::Vector2d& to) const;

 private:
  [[nodiscard]] cv::Rect box_at(const Eigen::Vector2d& pixel, double radius_px) const;

  const Observation* frame_;
  cv::Mat1b trusted_;
};

}  // namespace limber::vision
