#pragma once

#include <Eigen/Core>
#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber::vision {

using PixelPath = std::vector<Eigen::Vector2d>;

/// A stretch of a mask's middle, on which one strand lies alone.
struct Arc {
  PixelPath pixels;              ///< About a pixel apart.
  std::array<bool, 2> is_cut{};  ///< Whether its front and its back end where strands meet.
};

/// The middle of a long thin mask, in the pixels of `mask`.
struct Skeleton {
  explicit Skeleton(const cv::Mat1b& marks);

  cv::Point corner;  ///< Where `mask` lies in the marks.
  cv::Mat1b mask;    ///< The box round the marks, without their pinholes.
  double radius_px = 0;
  std::vector<Arc> arcs;
};

}  // namespace limber::vision
