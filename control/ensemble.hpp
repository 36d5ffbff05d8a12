#pragma once

#include <limber/control/plan.hpp>
#include <limber/physics/calibration.hpp>

#include "control/task.hpp"

namespace limber::control {

/// A material that the object may be of.
struct Member {
  Material material;
  double weight = 1;
};

/// Materials around the task's, the likeliest first, with weights that add up to 1. They lie far apart if
/// that is only the typical one. Those count less with which the object would not stay as it is, and those
/// with which the goal, being one that it can take, seems far: `miss_m` tells by how much.
[[nodiscard]] std::vector<Member> ensemble_for(const Task& task, double step_s,
                                               const std::function<double(const Material&)>& miss_m);

/// Of materials around the task's, the one with which the object would have moved most as it was seen to.
[[nodiscard]] Material likeliest_material(const Task& task, const std::vector<Measurement>& seen);

/// What no choice of material covers. A coarse sheet creases and slides otherwise than a real one, and the
/// more so the farther it is moved. A rope's error is mostly that of its material.
[[nodiscard]] double model_error_m(const Task& task, const Plan& found);

}  // namespace limber::control
