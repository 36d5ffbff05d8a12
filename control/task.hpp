#pragma once

#include <limber/control/task.hpp>

#include "physics/engine.hpp"
#include "shapes/mapping/material_point.hpp"

namespace limber::control {

/// Throws InputError unless grippers could set about it. It does not look at the material.
void validate(const Task& task);
void validate_goal(const Points& goal, const Points& points);

/// The object in its world before anything strained it or held it.
[[nodiscard]] Setup relaxed_setup(const Task& task);

/// The object as it is now, held, with the task's material. A `step_s` of 0 is the simulator's own.
[[nodiscard]] physics::Engine engine_at_start(const Task& task, double step_s = 0);

[[nodiscard]] Points positions_of(const std::vector<Gripper>& grippers);

/// Material points, followed from shape to shape.
class BoundPoints {
 public:
  BoundPoints(const Points& points, const Mesh& shape);

  /// Where they are on the next shape.
  Points follow(const Mesh& shape);

  [[nodiscard]] const shapes::Stencil& anchor(int point) const { return points_[point].anchor(); }

 private:
  std::vector<shapes::MaterialPoint> points_;
};

}  // namespace limber::control
