#include "control/rollout.hpp"

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"

namespace limber::control {

Rollout::Rollout(const Task& task, const std::vector<Member>& ensemble, const Constraints& constraints,
                 double fps, double step_s)
    : task_(&task), constraints_(&constraints), fps_(fps), points_(task.points, task.setup.shape) {
  Task varied = task;
  for (const auto& [material, weight] : ensemble) {
    varied.material = material;
    starts_.emplace_back(engine_at_start(varied, step_s), weight);
  }
}

RolloutResult Rollout::play(const Trajectory& route, double duration_s) const {
  constexpr double settling_s = 0.8;
  const double grazing_m = shapes::diagonal_of(task_->setup.shape.vertices) / 3000;
  const auto moving = static_cast<int>(std::ceil(duration_s * fps_));
  const auto frames = moving + static_cast<int>(std::ceil(settling_s * fps_));
  const Eigen::Index size = task_->goal.size();
  RolloutResult played{.route = route,
                       .plan = {{task_->setup.handling}, {task_->points}},
                       .misses_m = Eigen::VectorXd::Zero(size * std::ssize(starts_)),
                       .slack_m = constraints_->slack_of(task_->setup.shape.vertices)};
  for (int frame = 1; frame <= frames; ++frame) {
    const double share = std::min(1.0 * frame / moving, 1.0);
    const Points wanted = route.at(share);
    // A gripper that starts on a limit grazes it with nearly any curve.
    const Points kept = constraints_->kept_within(wanted, 0);
    const Points& grippers = (kept - wanted).norm() < grazing_m ? kept : wanted;
    Handling& handling = played.plan.path.emplace_back(task_->setup.handling);
    for (int i = 0; i < grippers.cols(); ++i) {
      auto& [id, position, orientation] = handling.grippers[i];
      position = grippers.col(i);
      if (const auto last = task_->orientations.find(id); last != task_->orientations.end() && orientation) {
        orientation =
            orientation->normalized().slerp(share * share * (3 - 2 * share), last->second.normalized());
      }
    }
    for (const Margin& margin : constraints_->margins_of(grippers)) {
      played.trespass_m = std::max(played.trespass_m, -margin.distance_m);
    }
  }
  // Which way a pushed thing buckles turns on less than is known of a grasp, so each further member has
  // another.
  const Eigen::Vector3d lift =
      -shapes::diagonal_of(task_->setup.shape.vertices) / 150 * task_->setup.world.gravity.normalized();
  for (int member = 0; const auto& [start, weight] : starts_) {
    physics::Engine engine = start;
    BoundPoints points = points_;
    Points places;
    try {
      for (int frame = 1; frame <= frames; ++frame) {
        Handling handling = played.plan.path[frame];
        if (member > 0) {
          handling.grippers[member % handling.grippers.size()].position +=
              std::min(1.0 * frame / moving * 5, 1.0) * lift;
        }
        engine.advance(1 / fps_, handling);
        places = points.follow(engine.shape());
        if (member == 0) {
          played.plan.points.push_back(places);
        }
        played.slack_m = played.slack_m.cwiseMin(constraints_->slack_of(engine.shape().vertices));
      }
      const double error_m = shapes::mean_distance(places, task_->goal);
      played.plan.error_m += weight * error_m;
      played.least_error_m = std::min(played.least_error_m, error_m);
      played.misses_m.segment(member * size, size) = std::sqrt(weight) * (places - task_->goal).reshaped();
    } catch (const InputError&) {  // A wild route is only a bad guess.
      played.plan.error_m = HUGE_VAL;
    }
    played.work_s += 1e-9 * (engine.work() - start.work());
    ++member;
  }
  return played;
}

}  // namespace limber::control
