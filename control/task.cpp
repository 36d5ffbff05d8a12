#include "control/task.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "control/checks.hpp"
#include "physics/contact/grasps.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

void validate_grippers(const Task& task) {
  constexpr std::size_t most_grippers = 8;
  const std::vector<Gripper>& grippers = task.setup.handling.grippers;
  if (grippers.empty() || grippers.size() > most_grippers) {
    throw InputError(
        fmt::format("{} grippers hold the object: give 1 to {}", grippers.size(), most_grippers));
  }
  physics::Grasps grasps;
  grasps.update(grippers, task.setup.shape);
  for (const Gripper& gripper : grippers) {
    if (std::ranges::count(grippers, gripper.id, &Gripper::id) > 1) {
      throw InputError(fmt::format("two grippers have the id {}: give each its own", gripper.id));
    }
    if (grasps.pins({&gripper, 1}, 1).empty()) {
      throw InputError(
          fmt::format("gripper {} holds nothing: bring it within 4 cm of the object", gripper.id));
    }
  }
  for (const auto& [id, orientation] : task.orientations) {
    const auto gripper = std::ranges::find(grippers, id, &Gripper::id);
    if (gripper == grippers.end() || !gripper->orientation || !std::isnormal(orientation.norm())) {
      throw InputError(fmt::format(
          "gripper {} cannot be turned: give the orientation that it has, and a finite one to take", id));
    }
  }
  for (const auto& [id, ball] : task.limits.reach) {
    const auto gripper = std::ranges::find(grippers, id, &Gripper::id);
    if (gripper == grippers.end()) {
      throw InputError(fmt::format("a reach is given for gripper {}, which is not there: remove it", id));
    }
    if (!(ball.radius_m > 0) || !std::isfinite(ball.radius_m + ball.centre.sum())) {
      throw InputError("a gripper's reach is no ball: give a centre and a positive radius, in metres");
    }
  }
}

}  // namespace

void validate_goal(const Points& goal, const Points& points) {
  constexpr double farthest_m = 5;
  constexpr int most_points = 5000;
  if (goal.cols() != points.cols() || points.cols() == 0 || points.cols() > most_points) {
    throw InputError(fmt::format("the goal has {} places for {} points: give one for each, and 1 to {}",
                                 goal.cols(), points.cols(), most_points));
  }
  if (!goal.allFinite() || !points.allFinite()) {
    throw InputError("a point or its goal is at no finite place: give them in metres");
  }
  if (const double way_m = (goal - points).colwise().norm().maxCoeff(); way_m > farthest_m) {
    throw InputError(fmt::format(
        "a point is {:.4g} m from its goal, and the limit is {} m: give both in metres, in one frame", way_m,
        farthest_m));
  }
}

void validate(const Task& task) {
  const Mesh& shape = task.setup.shape;
  if (!shapes::is_whole(shape) || shapes::links_of(shape).empty()) {
    throw InputError("the shape is unusable: give finite vertices, and segments or triangles that join them");
  }
  if (task.relaxed.size() > 0 &&
      (task.relaxed.cols() != shape.vertices.cols() || !task.relaxed.allFinite())) {
    throw InputError("the relaxed vertices do not suit the shape: give a finite one for each, or none");
  }
  validate_goal(task.goal, task.points);
  require_between("speed in m/s", task.limits.speed_m_per_s, 1e-4, 10);
  require_between("share of stretch", task.limits.stretch, 0, 10);
  require_between("clearance in metres", task.limits.clearance_m, 0, 10);
  require_between("tolerance in metres", task.tolerance_m, 1e-6, 10);
  validate_grippers(task);
}

Setup relaxed_setup(const Task& task) {
  Setup setup{task.setup.shape, task.setup.world};
  if (task.relaxed.size() > 0) {
    setup.shape.vertices = task.relaxed;
  }
  return setup;
}

physics::Engine engine_at_start(const Task& task, double step_s) {
  const Setup& now = task.setup;
  if (task.relaxed.size() == 0) {
    return {now, task.material, {.step_s = step_s}};
  }
  physics::Engine engine(relaxed_setup(task), task.material, {.step_s = step_s});
  engine.correct(now.shape.vertices,
                 now.velocity.cols() == task.relaxed.cols() ? now.velocity : 0 * task.relaxed);
  engine.take_hold(now.handling);
  return engine;
}

Points positions_of(const std::vector<Gripper>& grippers) {
  Points positions(3, grippers.size());
  for (int i = 0; i < positions.cols(); ++i) {
    positions.col(i) = grippers[i].position;
  }
  return positions;
}

BoundPoints::BoundPoints(const Points& points, const Mesh& shape) {
  points_.reserve(points.cols());
  for (const auto& point : points.colwise()) {
    points_.emplace_back(point, shape);
  }
}

Points BoundPoints::follow(const Mesh& shape) {
  Points places(3, points_.size());
  for (int i = 0; i < places.cols(); ++i) {
    points_[i].follow(shape);
    places.col(i) = points_[i].anchor().of(shape.vertices) + points_[i].offset();
  }
  return places;
}

}  // namespace limber::control

namespace limber {

std::string_view to_string(Hindrance hindrance) {
  constexpr std::array<std::string_view, 6> names{"none",     "reach",  "stretch",
                                                  "obstacle", "object", "material"};
  return names.at(static_cast<std::size_t>(hindrance));
}

}  // namespace limber
