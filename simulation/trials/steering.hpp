#pragma once

#include "simulation/trials/workcell.hpp"

namespace limber::simulation {

enum class Method {
  plan,   ///< One plan, followed blindly.
  servo,  ///< Where it is stuck, a plan is followed, and it tries again.
  servo_without_model,
};

struct SteeringTrial {
  std::string object;
  Method method = Method::servo;
  /// Of the goal and of the camera's noise. With an odd one the object is twice as stiff as the controller
  /// believes, and with an even one half.
  unsigned seed = 1;
  int threads = 1;
  TrialObserver observer{};
};

struct SteeringOutcome {
  std::vector<double> errors_m;  ///< The true mean distance of the points from their goal, in each frame.
  double first_error_m = 0;      ///< When the servo first came to rest, or the first plan ended.
  int plans = 0;
  std::vector<double> steps_ms;  ///< The processor time of each servo step.
};

/// Steers a simulated object to a shape that a random move of its grippers once gave it. The controller knows
/// it only through noisy frames and the tracker, whose mesh is its own.
[[nodiscard]] SteeringOutcome steer(const SteeringTrial& trial);

}  // namespace limber::simulation
