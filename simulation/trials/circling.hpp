#pragma once

#include "simulation/trials/workcell.hpp"

namespace limber::simulation {

struct CirclingTrial {
  unsigned seed = 1;  ///< As for a SteeringTrial. It also draws how far each real horn is off its zero.
  int frames = 120;   ///< For one round.
  bool is_corrected = true;
  TrialObserver observer{};
};

/// One value for each frame of the round.
struct CirclingOutcome {
  double size_m = 0;             ///< The robot's greatest width as it works.
  std::vector<double> errors_m;  ///< Of the true tip.
  std::vector<Eigen::VectorXd> angles_rad;
  std::vector<double> solves_ms;  ///< The processor time of the inverse solver,
  std::vector<double> corrections_ms;
  int limits_broken = 0;  ///< Of angle or of true torque.
};

/// The tripod's tip follows a circle. A coarse twin works out the angles, and the tracker corrects the twin.
[[nodiscard]] CirclingOutcome circle(const CirclingTrial& trial);

}  // namespace limber::simulation
