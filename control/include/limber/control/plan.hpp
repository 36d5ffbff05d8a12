#pragma once

#include <functional>
#include <limber/control/task.hpp>

namespace limber {

struct PlanOptions {
  double fps = 30;  ///< Of the path.
  /// About the most processor time to spend. Arithmetic is counted and not time, so a plan can be repeated.
  /// Without it, 1.3 s for a rope and otherwise 12.
  std::optional<double> effort_s{};
  int threads = 1;                   ///< The result does not depend on it.
  std::function<void()> on_trial{};  ///< Called between runs of the model. It may throw to stop the work.
};

struct Plan {
  /// The grippers in each frame, from now until the object has settled. It keeps to the limits.
  std::vector<Handling> path;
  std::vector<Points> points;  ///< Where the task's points are predicted in each frame.
  double error_m = 0;  ///< The mean distance from the goal to expect in the last, for all that is unknown.
  Hindrance hindrance = Hindrance::none;  ///< `none` if that is within the tolerance.
  Material material{};                    ///< The likeliest of those, with which `points` are predicted.
};

/// Finds the path that brings the points nearest to the goal. A goal that cannot be reached is no error: see
/// `Plan::hindrance`. Throws InputError if the task cannot be used.
[[nodiscard]] Plan plan(const Task& task, const PlanOptions& options = {});

}  // namespace limber
