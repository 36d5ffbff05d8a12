#pragma once

#include <limber/physics/simulator.hpp>
#include <optional>

#include "shapes/query/box_tree.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {

/// A volume, ready to be asked how near a point is.
class Obstacle {
 public:
  /// Throws InputError if there can be no such volume.
  explicit Obstacle(const Volume& volume);

  /// Nothing if the point is farther than `reach_m`: outside, or from any triangle of a mesh.
  [[nodiscard]] std::optional<shapes::Gap> gap(const Eigen::Vector3d& point, double reach_m) const;

  /// Whether the point is inside, or less than `slack_m` out.
  [[nodiscard]] bool holds(const Eigen::Vector3d& point, double slack_m) const;

  [[nodiscard]] bool is_plane() const { return std::holds_alternative<Plane>(form_); }

  /// About that of the smallest hole that it could pass through, as between the vertices of a cloth.
  [[nodiscard]] double radius_m() const { return radius_m_; }

 private:
  struct Surface {
    Mesh mesh;
    Points normals;
    shapes::BoxTree tree;
  };

  std::variant<Plane, Capsule, Surface> form_;
  double radius_m_ = HUGE_VAL;
};

}  // namespace limber::physics
