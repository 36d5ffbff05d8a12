#include "control/rollout.hpp"

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"

namespace limber::control {

Rollout::Rollout(const Task& task, const Constraints& constraints, double fps, double step_s)
    : task_(&task),
      constraints_(&constraints),
      fps_(fps),
      start_(engine_at_start(task, step_s)),
      points_(task.points, task.setup.shape) {}

RolloutResult Rollout::play(const Trajectory& route, double duration_s) const {
  constexpr double settling_s = 0.8;
  const auto moving = static_cast<int>(std::ceil(duration_s * fps_));
  const auto frames = moving + static_cast<int>(std::ceil(settling_s * fps_));
  physics::Engine engine = start_;
  BoundPoints points = points_;
  RolloutResult take{
      route, {{task_->setup.handling}, {task_->points}}, constraints_->slack_of(task_->setup.shape.vertices)};
  try {
    for (int frame = 1; frame <= frames; ++frame) {
      const Points grippers = route.at(std::min(1.0 * frame / moving, 1.0));
      Handling& handling = take.plan.path.emplace_back(task_->setup.handling);
      for (int i = 0; i < grippers.cols(); ++i) {
        handling.grippers[i].position = grippers.col(i);
      }
      for (const Margin& margin : constraints_->margins_of(grippers)) {
        take.trespass_m = std::max(take.trespass_m, -margin.distance_m);
      }
      engine.advance(1 / fps_, handling);
      take.plan.points.push_back(points.follow(engine.shape()));
      take.slack_m = take.slack_m.cwiseMin(constraints_->slack_of(engine.shape().vertices));
    }
    take.plan.error_m = shapes::mean_distance(take.plan.points.back(), task_->goal);
  } catch (const InputError&) {  // A wild route is only a bad guess.
    take.plan.error_m = HUGE_VAL;
  }
  take.work_s = 1e-9 * (engine.work() - start_.work());
  return take;
}

}  // namespace limber::control
