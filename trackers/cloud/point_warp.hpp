#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "shapes/query/point_index.hpp"

namespace limber::tracking {

/// Extends the deformation of a mesh to all of space. Each element has the affine map that carries it, and a
/// point blends those of the nearest with weights that fade to nothing (Franke and Nielson 1980).
class PointWarp {
 public:
  /// `before` has tetrahedra, or else triangles, or else segments in order.
  PointWarp(const Mesh& before, const Points& after);

  /// A point that is not finite stays so.
  [[nodiscard]] Eigen::Vector3d of(const Eigen::Vector3d& point) const;

 private:
  Points centres_;
  shapes::PointIndex index_;
  Points moved_centres_;
  std::vector<Eigen::Matrix3d> gradients_;
};

}  // namespace limber::tracking
