#pragma once

#include "shapes/query/closest.hpp"

namespace limber::shapes {

/// A point that moves and turns with the nearest part of a mesh, or with all of an outline that it is not on.
class MaterialPoint {
 public:
  /// A point in terms that hold for any mesh of its object: the anchor's place in the rest shape, the point's
  /// position now, and 1 if it moves with all of an outline.
  using Description = Eigen::Vector<double, 7>;

  MaterialPoint(const Eigen::Vector3d& position, const Mesh& mesh);

  /// `rest` and `now` differ in their vertices only.
  MaterialPoint(const Description& description, const Mesh& rest, const Mesh& now);
  [[nodiscard]] Description described(const Mesh& rest, const Mesh& now) const;

  /// Call it for each frame in turn: a curve does not show its twist, so its offset is carried along
  /// untwisted.
  void follow(const Mesh& mesh);

  /// Moves to a new mesh of the same object.
  void rebind(const Mesh& old, const Mesh& mesh);

  [[nodiscard]] const Stencil& anchor() const { return anchor_.at; }
  [[nodiscard]] Eigen::Vector3d offset() const { return axes_ * local_offset_; }

  /// Whether it lies past the end of a rope at this vertex, by more than `gap_m`.
  [[nodiscard]] bool is_beyond(int tip, double gap_m) const {
    return std::abs(local_offset_.x()) > gap_m &&
           std::ranges::any_of(
               anchor(), [&](const Stencil::Term& term) { return term.index == tip && term.weight == 1; });
  }

 private:
  MeshPoint anchor_;
  Eigen::Matrix3d axes_ = Eigen::Matrix3d::Identity();
  Eigen::Vector3d local_offset_;
  bool is_enclosed_ = false;  ///< It lies away from a closed line, and moves with all of that.
};

}  // namespace limber::shapes
