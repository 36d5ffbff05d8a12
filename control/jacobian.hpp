#pragma once

#include <memory>

#include "control/task.hpp"

namespace limber::control {

/// One frame, as a servo sees it.
struct ServoObservation {
  const Mesh& shape;
  const std::vector<Gripper>& grippers;  ///< In the task's order.
  const Points& points;
};

/// Tells how a task's points follow its grippers.
class Jacobian {
 public:
  virtual ~Jacobian() = default;

  /// Call it for each frame in turn. x, y and z of each point (rows), by those of each gripper (columns).
  [[nodiscard]] virtual Eigen::MatrixXd at(const ServoObservation& now) = 0;
};

/// From the stiffness of the task's material.
[[nodiscard]] std::unique_ptr<Jacobian> modelled_jacobian(const Task& task);

/// From what the points have been seen to do.
[[nodiscard]] std::unique_ptr<Jacobian> learned_jacobian(const Task& task);

}  // namespace limber::control
