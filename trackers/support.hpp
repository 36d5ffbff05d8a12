#pragma once

#include "physics/dynamics.hpp"
#include "vision/observation.hpp"

namespace limber {

/// Accounts for whatever holds the object up unseen: a hand, a clamp, or its own stiffness.
///
/// Each node has a share of its weight borne. The share follows the vertical force that the frames keep
/// having to apply, and fades where they apply none, so a hidden part stays up for a while and then settles.
class UnseenSupport {
 public:
  /// The first frame is taken to be an equilibrium: all that is off the table is borne.
  UnseenSupport(const Body& body, Surroundings surroundings, const Observation& first);

  /// `pull` is the acceleration that the matches gave each node in the step that ended at `nodes`.
  void learn(const Points& nodes, const Points& pull, double step_s);

  [[nodiscard]] Points acceleration() const { return -surroundings_.gravity * borne_.transpose(); }

 private:
  [[nodiscard]] bool is_on_table(const Eigen::Vector3d& node) const;

  Surroundings surroundings_;
  double resting_height_m_;
  Eigen::VectorXd borne_;
};

}  // namespace limber
