#pragma once

#include <limber/trackers/tracker.hpp>

#include "shapes/closest.hpp"
#include "trackers/view.hpp"

namespace limber {

/// A point that moves and turns with the nearest part of a mesh.
class MaterialPoint {
 public:
  MaterialPoint(const Eigen::Vector3d& position, const Mesh& mesh);

  /// Call it for each frame in turn: a curve does not show its twist, so its offset is carried along
  /// untwisted.
  void follow(const Mesh& mesh);

  [[nodiscard]] const Stencil& anchor() const { return anchor_.at; }
  [[nodiscard]] Eigen::Vector3d offset() const { return axes_ * local_offset_; }
  [[nodiscard]] TrackedPoint as_seen_in(const View& view) const;

 private:
  MeshPoint anchor_;
  Eigen::Matrix3d axes_ = Eigen::Matrix3d::Identity();
  Eigen::Vector3d local_offset_;
};

/// The 3D point that a query means. A pixel takes its depth from the model, so it needs none of its own.
[[nodiscard]] Eigen::Vector3d locate(const Query& query, const View& view);

}  // namespace limber
