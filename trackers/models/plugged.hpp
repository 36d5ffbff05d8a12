#pragma once

#include <limber/trackers/plugins.hpp>

#include "trackers/models/model.hpp"

namespace limber::tracking {

// A user's parts, behind the interfaces that the loop knows. `to_loop` is from the user's units.

[[nodiscard]] Model with_plugins(Model model, const plugin::Parts& parts, const Eigen::Affine3d& to_loop);

/// `model` must outlive it.
[[nodiscard]] std::unique_ptr<physics::MotionModel> plugged_motion_model(
    std::shared_ptr<const plugin::MotionModel> part, const Model& model, const Eigen::Affine3d& to_loop);

}  // namespace limber::tracking
