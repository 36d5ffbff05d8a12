#pragma once

#include "shapes/closest.hpp"

namespace limber {

/// A point that moves and turns with the nearest part of a mesh, or with all of an outline that it is not on.
class MaterialPoint {
 public:
  MaterialPoint(const Eigen::Vector3d& position, const Mesh& mesh);

  /// Call it for each frame in turn: a curve does not show its twist, so its offset is carried along
  /// untwisted.
  void follow(const Mesh& mesh);

  /// Moves to a new mesh of the same object.
  void rebind(const Mesh& old, const Mesh& mesh);

  [[nodiscard]] const Stencil& anchor() const { return anchor_.at; }
  [[nodiscard]] Eigen::Vector3d offset() const { return axes_ * local_offset_; }

 private:
  MeshPoint anchor_;
  Eigen::Matrix3d axes_ = Eigen::Matrix3d::Identity();
  Eigen::Vector3d local_offset_;
  bool is_enclosed_ = false;  ///< It lies away from a closed line, and moves with all of that.
};

}  // namespace limber
