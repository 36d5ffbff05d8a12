#pragma once

#include <limber/control/plan.hpp>

#include "control/constraints.hpp"
#include "control/ensemble.hpp"
#include "control/trajectory.hpp"
#include "physics/engine.hpp"

namespace limber::control {

/// What comes of a route.
struct RolloutResult {
  Trajectory route;
  Plan plan{};                 ///< Its error is infinite if the model could not follow.
  Eigen::VectorXd misses_m{};  ///< From the goal, of x, y and z of each point with each material, by the root
                               ///< of its weight.
  double least_error_m = HUGE_VAL;  ///< With the material that suits it best.
  Eigen::VectorXd slack_m{};        ///< The least that each of the object's geodesics had.
  double trespass_m = 0;            ///< The most by which the grippers passed a margin.
  double work_s = 0;
};

/// Plays routes on the model of a task, with each of some materials. It does not keep the task or its
/// constraints alive.
class Rollout {
 public:
  /// It looks at the object `fps` times a second. A `step_s` of 0 is the simulator's own.
  Rollout(const Task& task, const std::vector<Member>& ensemble, const Constraints& constraints, double fps,
          double step_s);

  /// Takes a whole number of frames. Routes that are to be compared closely should be given one duration.
  [[nodiscard]] RolloutResult play(const Trajectory& route, double duration_s) const;

 private:
  const Task* task_;
  const Constraints* constraints_;
  double fps_;
  std::vector<std::pair<physics::Engine, double>> starts_;  ///< With their weights.
  BoundPoints points_;
};

}  // namespace limber::control
