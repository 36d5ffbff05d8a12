#pragma once

#include <algorithm>
#include <limits>

#include "vision/observation.hpp"

namespace limber::vision {

struct DepthRange {
  float nearest;
  float farthest;

  [[nodiscard]] bool empty() const { return nearest > farthest; }
};

/// A rough volume: the depths that something may have in each cell of a coarse grid over the image.
class DepthRanges {
 public:
  static constexpr int cell_px = 8;

  /// By default it is empty.
  explicit DepthRanges(cv::Size image, DepthRange everywhere = {std::numeric_limits<float>::max(),
                                                                std::numeric_limits<float>::lowest()});

  void add(cv::Point pixel, float depth_m) {
    const cv::Point cell(pixel.x / cell_px, pixel.y / cell_px);
    nearest_(cell) = std::min(nearest_(cell), depth_m);
    farthest_(cell) = std::max(farthest_(cell), depth_m);
  }

  /// Grown by `margin_m` in every direction, and by the sensor's noise in depth.
  [[nodiscard]] DepthRanges widened(double margin_m, const Observation& frame) const;

  [[nodiscard]] cv::Size size() const { return nearest_.size(); }
  [[nodiscard]] DepthRange at(cv::Point cell) const { return {nearest_(cell), farthest_(cell)}; }

 private:
  cv::Mat1f nearest_;
  cv::Mat1f farthest_;
};

}  // namespace limber::vision
