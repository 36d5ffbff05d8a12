#pragma once

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {

/// The box round a surface along its principal axes. Its z is the longest.
struct Hull {
  Eigen::Matrix3d axes;
  Eigen::Vector3d centre;
  Eigen::Array3d half;

  explicit Hull(const Points& points) {
    const Eigen::Matrix3d widest_first = principal_axes(points);
    axes << widest_first.col(1), widest_first.col(2), widest_first.col(0);
    const Points along = axes.transpose().lazyProduct(points);
    centre = axes * (along.rowwise().maxCoeff() + along.rowwise().minCoeff()) / 2;
    half = (along.rowwise().maxCoeff() - along.rowwise().minCoeff()) / 2;
    half = half.max(0.02 * half.maxCoeff());
  }

  [[nodiscard]] Points within(const Points& points) const {
    return axes.transpose().lazyProduct(points.colwise() - centre);
  }

  /// How closely a smooth shape can be expected to fit.
  [[nodiscard]] double noise() const { return 0.05 * half.minCoeff(); }

  /// The unit sphere, as the surface of a cube whose cells are square when it is stretched to this box.
  [[nodiscard]] Mesh sphere() const;
};

}  // namespace limber::shapes
