#pragma once

#include "physics/stepping/motion_model.hpp"
#include "trackers/observation/view.hpp"

namespace limber::tracking {

/// Accounts for whatever holds the object up unseen: a hand, a clamp, or its own stiffness.
///
/// Each node has a share of its weight borne. The share follows the vertical force that the frames keep
/// having to apply, and fades where they apply none, so a hidden part settles. But a limp thing can have a
/// peak only where it is held, so a hidden peak keeps its height.
class DisturbanceObserver {
 public:
  /// The first frame is taken to be an equilibrium: all that is off the table is borne.
  DisturbanceObserver(const physics::Body& body, physics::Environment environment,
                      const vision::Observation& first);

  /// Takes this shape to be one instead.
  void start_at(const Points& nodes);

  /// Of a body that has grown, each node is borne as the old node given for it was.
  void take_over(const DisturbanceObserver& old, const std::vector<int>& old_nodes) {
    borne_ = old.borne_(old_nodes);
  }

  /// `pull` is the acceleration that the matches gave each node in the step that ended at `nodes`.
  void learn(const Points& nodes, const Points& pull, const std::vector<Visibility>& visibilities,
             double step_s);

  void apply_to(physics::Motion& motion) const;

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] bool is_on_table(const Eigen::Vector3d& node) const;

  physics::Environment environment_;
  double resting_height_m_;
  std::vector<Segment> links_;         ///< Of a rod or a sheet; a solid stands by itself.
  std::vector<shapes::Stencil> skin_;  ///< Of those, the node of each vertex.
  Eigen::VectorXd borne_;
  std::vector<int> hooks_;
};

}  // namespace limber::tracking
