#pragma once

#include <utility>
#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// A spring of zero length from a sum of nodes to a fixed vector.
struct Spring {
  shapes::Stencil at;
  Eigen::Vector3d target;
  Eigen::Matrix3d stiffness;  ///< Zero in the directions that it leaves free.
  /// Of a match: not so if it only bounds the place from one side, or takes it from the frame before. Then it
  /// holds the model, but does not make its error smaller.
  bool is_absolute = true;
};

inline Eigen::Matrix3d in_all_directions(double stiffness) {
  return stiffness * Eigen::Matrix3d::Identity();
}

inline Eigen::Matrix3d only_along(const Eigen::Vector3d& direction, double stiffness) {
  return stiffness * direction * direction.transpose();
}

/// Ties points to a gripper, to what the camera saw, or to where inertia would take them.
class Springs final : public Energy {
 public:
  Springs() = default;
  explicit Springs(std::vector<Spring> springs) : springs_(std::move(springs)) {}

  [[nodiscard]] bool empty() const { return springs_.empty(); }

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Spring> springs_;
};

}  // namespace limber::physics
