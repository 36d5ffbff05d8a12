#pragma once

#include <Eigen/Core>
#include <algorithm>

namespace limber {

/// A pinhole camera: x right, y down, z forward, and pixel (0, 0) at the centre of the top-left pixel.
struct Camera {
  double fx = 0;
  double fy = 0;
  double cx = 0;
  double cy = 0;

  /// The pixel of a point. It is finite even for a point behind the camera.
  [[nodiscard]] Eigen::Vector2d project(const Eigen::Vector3d& point) const {
    const double inverse_z = 1 / std::max(point.z(), 1e-3);
    return {fx * point.x() * inverse_z + cx, fy * point.y() * inverse_z + cy};
  }

  /// The point that a pixel shows if its depth, measured along z, is `depth_m`.
  [[nodiscard]] Eigen::Vector3d back_project(const Eigen::Vector2d& pixel, double depth_m) const {
    return {(pixel.x() - cx) / fx * depth_m, (pixel.y() - cy) / fy * depth_m, depth_m};
  }
};

}  // namespace limber
