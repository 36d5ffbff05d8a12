#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber::vision {

using PixelPath = std::vector<Eigen::Vector2d>;

/// The middle of a long thin mask.
struct CentreLine {
  PixelPath pixels;  ///< From one tip to the other, about a pixel apart. Empty if the mask has no length.
  double radius_px = 0;
};

/// Follows a rope through its mask, across gaps and straight on where it crosses itself.
[[nodiscard]] CentreLine trace_centre_line(const cv::Mat1b& mask);

}  // namespace limber::vision
