#include "simulation/animation.hpp"

#include "physics/energies/springs.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

constexpr double longest_step_s = 0.02;
constexpr int newton_steps = 2;
constexpr double coasting_s = 0.4;
constexpr double settling_s = 0.3;
constexpr double grip_n_per_m = 5e3;

physics::Environment table_top() {
  return {.gravity = {0, 0, -physics::standard_gravity}, .table = Plane{}, .friction = 0.7};
}

}  // namespace

Animation::Animation(Scene scene)
    : scene_(std::move(scene)),
      motion_model_(scene_.body, table_top(), coasting_s, newton_steps),
      motion_(scene_.body.rest.vertices) {
  const Points& vertices = scene_.mesh.vertices;
  for (std::size_t gripper = 0; gripper < scene_.grips.size(); ++gripper) {
    const auto& [path, reach_m] = scene_.grips[gripper];
    const int nearest = shapes::nearest_column(vertices, path.at(0));
    for (int vertex = 0; vertex < vertices.cols(); ++vertex) {
      if ((vertices.col(vertex) - vertices.col(nearest)).norm() <= reach_m) {
        holds_.push_back({gripper, scene_.body.skin[vertex], vertices.col(vertex) - path.at(0)});
      }
    }
  }
  advance(0, settling_s);
}

void Animation::advance(double progress, double duration_s) {
  const auto steps = static_cast<int>(std::ceil(duration_s / longest_step_s));
  const double step_s = duration_s / steps;
  for (int steps_left = steps; steps_left > 0; --steps_left) {
    progress_ += (progress - progress_) / steps_left;
    const std::vector<Vector3d> places = grippers();
    std::vector<physics::Spring> pins;
    pins.reserve(holds_.size());
    for (const auto& [gripper, at, offset] : holds_) {
      pins.push_back({at, places[gripper] + offset, physics::in_all_directions(grip_n_per_m)});
    }
    motion_.move_to(motion_model_.predict(motion_, step_s, {physics::Springs(std::move(pins)), {}}).position,
                    step_s);
  }
}

Mesh Animation::object() const {
  Mesh mesh = scene_.mesh;
  mesh.vertices = shapes::skin_at(scene_.body.skin, motion_.position);
  return mesh;
}

std::vector<Vector3d> Animation::grippers() const {
  std::vector<Vector3d> places(scene_.grips.size());
  std::ranges::transform(scene_.grips, places.begin(),
                         [&](const Grip& grip) { return grip.path.at(progress_); });
  return places;
}

std::vector<SceneObject> Animation::props() const {
  std::vector<SceneObject> props{painted(object(), scene_.mesh.vertices, scene_.paint)};
  std::ranges::move(human_arm(scene_.wrist.at(progress_)), std::back_inserter(props));
  for (const Grip& grip : scene_.grips) {
    std::ranges::move(robot_arm(grip.path.at(progress_), grip.path.at(0).x() < 0), std::back_inserter(props));
  }
  return props;
}

}  // namespace limber::simulation
