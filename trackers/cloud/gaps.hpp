#pragma once

#include "shapes/mapping/stencil.hpp"
#include "shapes/query/point_index.hpp"

namespace limber::tracking {

/// The way from the nearest point of a mesh to a point of a cloud.
struct CloudGap {
  shapes::Stencil at;
  Eigen::Vector3d direction;  ///< Of unit length.
  double distance_m = 0;      ///< For a tube, from its skin.
  /// Beside a curve, the other direction across it. Otherwise zero.
  Eigen::Vector3d across = Eigen::Vector3d::Zero();
};

/// Finds gaps to a curve or a surface whose elements are about even in size.
class GapFinder {
 public:
  explicit GapFinder(Mesh mesh);

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] CloudGap gap_to(const Eigen::Vector3d& point) const;

 private:
  [[nodiscard]] shapes::Stencil closest_in(int element, const Eigen::Vector3d& point) const;

  Mesh mesh_;
  shapes::PointIndex centres_;
};

}  // namespace limber::tracking
