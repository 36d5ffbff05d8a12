#pragma once

#include <Eigen/Core>
#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber::vision {

struct Triangulation {
  std::vector<Eigen::Vector2d> pixels;        ///< In order along the longest side.
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise as the camera sees them.
};

/// Covers the largest part of a mask, holes left out, with triangles whose sides are about `spacing_px`.
/// There are none if the mask is too thin for that.
[[nodiscard]] Triangulation triangulate(const cv::Mat1b& mask, double spacing_px);

}  // namespace limber::vision
