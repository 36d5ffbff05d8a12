#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::control {

/// The way of all grippers from rest to rest, as one Bézier curve in their coordinates.
class Trajectory {
 public:
  /// Straight.
  Trajectory(const Points& from, const Points& to);

  [[nodiscard]] int degree() const { return static_cast<int>(controls_.cols()) - 1; }

  /// The same way, with one more control point.
  [[nodiscard]] Trajectory refined() const;

  /// `change` has the coordinates of each control point in turn, but for the first, which stays.
  [[nodiscard]] Trajectory changed_by(const Eigen::VectorXd& change) const;
  [[nodiscard]] Eigen::Index freedoms() const { return controls_.rows() * degree(); }

  /// The grippers when a `share` of the time has passed.
  [[nodiscard]] Points at(double share) const;

  /// Turns a slope in the grippers' coordinates at that time into one in a change.
  [[nodiscard]] Eigen::VectorXd slope_in_change(const Eigen::VectorXd& slope, double share) const;

  /// The least in which no gripper is too fast, or gains speed too abruptly.
  [[nodiscard]] double duration_s(double speed_m_per_s) const;

 private:
  [[nodiscard]] Eigen::VectorXd weights_at(double share) const;

  Eigen::MatrixXd controls_;  ///< One in each column.
};

}  // namespace limber::control
