#pragma once

#include <Eigen/Geometry>

namespace limber {

/// The points with `normal . point = offset_m`. The normal has unit length.
struct Plane {
  Eigen::Vector3d normal = Eigen::Vector3d::UnitZ();
  double offset_m = 0;

  /// Positive on the side that the normal points to.
  [[nodiscard]] double height_of(const Eigen::Vector3d& point) const { return normal.dot(point) - offset_m; }

  [[nodiscard]] Plane moved_by(const Eigen::Isometry3d& motion) const {
    const Eigen::Vector3d turned = motion.linear() * normal;
    return {turned, offset_m + turned.dot(motion.translation())};
  }
};

}  // namespace limber
