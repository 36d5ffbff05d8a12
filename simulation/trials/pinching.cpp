#include "simulation/trials/pinching.hpp"

#include <numbers>

#include "core/numbers.hpp"
#include "physics/stepping/motion_model.hpp"
#include "shapes/mesh/lattice.hpp"
#include "simulation/trials/workcell.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

constexpr double haptic_step_s = 1e-3;
constexpr double half_width_m = 0.012;

Fingers across_block(const Pinch& pinch, double along_m, double grip_n) {
  return pinch.fingers_at({along_m, -half_width_m, 0}, {along_m, half_width_m, 0}, grip_n);
}

/// The share of `load` at which both fingers slip.
double breakaway_share(const PinchDesign& design, double grip_n, const Load& load,
                       std::vector<double>& steps_ms) {
  constexpr double rise_per_step = 1e-4;
  constexpr double most = 3;
  Pinch pinch(design);
  const Fingers fingers = across_block(pinch, 0, grip_n);
  double share = 0;
  while (share < most && !(pinch.contacts()[0].slips && pinch.contacts()[1].slips)) {
    share += rise_per_step;
    const ThreadClock clock;
    pinch.step(haptic_step_s, fingers, {share * load.force_n, share * load.torque_n_m});
    steps_ms.push_back(clock.milliseconds());
  }
  return share;
}

Dangling dangle(PinchDesign design, bool has_torsional_friction, double grip_n) {
  constexpr int steps = 1000;
  constexpr int steps_between_poses = 70;
  constexpr std::size_t most_poses = 6;
  design.gravity = {0, 0, -physics::standard_gravity};
  design.has_torsional_friction = has_torsional_friction;
  Pinch pinch(design);
  const Fingers fingers = across_block(pinch, -0.012, grip_n);
  Dangling dangling;
  for (int step = 0; step < steps; ++step) {
    pinch.step(haptic_step_s, fingers);
    if (step == 0) {
      dangling.verdict = pinch.verdict();
    }
    dangling.angles_rad.push_back(Eigen::AngleAxisd(pinch.pose().linear()).angle());
    if (step % steps_between_poses == 0 && dangling.poses.size() < most_poses) {
      dangling.poses.emplace_back(step * haptic_step_s, pinch.shape().vertices);
    }
  }
  return dangling;
}

}  // namespace

PinchingOutcome try_pinches() {
  constexpr double grip_n = 4;
  const Vector3d size_m(0.06, 2 * half_width_m, 0.03);
  const PinchDesign design{shapes::block_of(-size_m / 2, size_m, {20, 8, 10}), 0.05};
  const double modulus_pa =
      1 / (1 / design.young_modulus_pa + 1 / design.finger_modulus_pa) / (1 - square(design.poisson_ratio));
  const double patch_radius_m = std::cbrt(0.75 * grip_n * design.finger_radius_m / modulus_pa);
  const double pull_n = 2 * design.friction * grip_n;
  const double torque_n_m = 3 * std::numbers::pi / 16 * patch_radius_m * pull_n;
  std::vector<double> steps_ms;
  const double slip_n =
      pull_n * breakaway_share(design, grip_n, {.force_n = pull_n * Vector3d::UnitX()}, steps_ms);
  const double twist_n_m =
      torque_n_m * breakaway_share(design, grip_n, {.torque_n_m = torque_n_m * Vector3d::UnitY()}, steps_ms);
  return {design.shape,
          {slip_n, pull_n},
          {twist_n_m, torque_n_m},
          dangle(design, true, grip_n),
          dangle(design, false, grip_n),
          steps_ms};
}

}  // namespace limber::simulation
