#include <fmt/core.h>

#include <limber/error.hpp>

#include "control/quadratic_programme.hpp"
#include "control/rollout.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

constexpr double rough_step_s = 0.1;
constexpr double full_step_s = 1.0 / 30;
constexpr double rope_effort_s = 1.3;  // More finds little: the material is not known so well.
constexpr double usual_effort_s = 12;
constexpr int highest_degree = 4;
constexpr int most_frames = 100'000;

/// Each gripper moves as the points nearest to it must.
Points guessed_ends(const Task& task) {
  Points ends = control::positions_of(task.setup.handling.grippers);
  for (auto end : ends.colwise()) {
    const VectorXd weights =
        ((task.points.colwise() - end).colwise().squaredNorm().array() + 1e-8).pow(-2).transpose();
    end += (task.goal - task.points).lazyProduct(weights) / weights.sum();
  }
  return ends;
}

bool is_goal_buried(const Task& task) {
  return std::ranges::any_of(task.setup.world.obstacles, [&](const Volume& volume) {
    const physics::Obstacle obstacle(volume);
    return std::any_of(task.goal.colwise().begin(), task.goal.colwise().end(), [&](const auto& point) {
      return obstacle.gap(point, task.tolerance_m).value_or(shapes::Gap()).distance_m < -task.tolerance_m;
    });
  });
}

double turning_s(const Task& task) {
  constexpr double rad_per_s = 0.5;
  double longest_s = 0;
  for (const auto& [id, position, orientation] : task.setup.handling.grippers) {
    if (orientation && task.orientations.contains(id)) {
      longest_s = std::max(longest_s, orientation->angularDistance(task.orientations.at(id)) / rad_per_s);
    }
  }
  return longest_s;
}

/// Shoots: it varies a route by sequential quadratic programming, with slopes from a rough simulation and
/// verdicts from the full one. Friction makes the outcome depend on the whole way, not only on its end.
class Planner {
 public:
  Planner(const Task& task, const PlanOptions& options)
      : task_(task),
        options_(options),
        constraints_(task),
        size_m_(shapes::diagonal_of(task.setup.shape.vertices)),
        start_(control::positions_of(task.setup.handling.grippers)),
        ensemble_(control::ensemble_for(task, rough_step_s,
                                        [this](const Material& each) { return miss_with(each); })),
        full_(task, ensemble_, constraints_, options.fps, full_step_s),
        rough_(task, {{ensemble_.front().material}}, constraints_, 1 / rough_step_s, rough_step_s),
        best_(full_.play({start_, start_}, std::max(turning_s(task), 1 / options.fps))),
        least_slack_m_((best_.slack_m.array() - 2 * caution_m()).min(0)) {
    if (!std::isfinite(best_.plan.error_m)) {
      throw InputError("the model is unstable even with the grippers still: check the material's units");
    }
  }

  Plan run() {
    if (!is_done()) {
      std::vector<control::RolloutResult> guesses = first_guesses();
      for (std::size_t i = 0; i < guesses.size() && !is_done() && (i == 0 || !is_within_reach()); ++i) {
        improve(guesses[i]);
      }
    }
    best_.plan.error_m = std::hypot(best_.plan.error_m, control::model_error_m(task_, best_.plan));
    best_.plan.hindrance = is_there()              ? Hindrance::none
                           : is_within_reach()     ? Hindrance::material
                           : is_goal_buried(task_) ? Hindrance::obstacle
                                                   : hindrance_;
    best_.plan.material = ensemble_.front().material;
    return best_.plan;
  }

 private:
  /// How the points' last places and the geodesics' slack change with the route.
  struct Slopes {
    MatrixXd points;
    MatrixXd slack;
  };

  struct Proposal {
    VectorXd change;
    Hindrance hindrance = Hindrance::object;
  };

  /// Kept in hand, since the limits are curved, and are looked at only here and there.
  [[nodiscard]] double caution_m() const { return size_m_ / 1000; }

  [[nodiscard]] double excess_of(const control::RolloutResult& played) const {
    return std::max(played.trespass_m, (least_slack_m_ - played.slack_m).maxCoeff());
  }

  [[nodiscard]] bool is_there() const { return best_.plan.error_m <= task_.tolerance_m; }

  [[nodiscard]] bool is_within_reach() const { return best_.least_error_m <= task_.tolerance_m; }

  [[nodiscard]] bool is_done() const {
    return best_.plan.error_m < task_.tolerance_m / 5 ||
           work_s_ >
               options_.effort_s.value_or(task_.material.object == "rope" ? rope_effort_s : usual_effort_s);
  }

  [[nodiscard]] double duration_of(const control::Trajectory& route) const {
    return std::max(route.duration_s(task_.limits.speed_m_per_s), turning_s(task_));
  }

  [[nodiscard]] double cost_of(const control::RolloutResult& played) const {
    constexpr double penalty = 5;
    return std::isfinite(played.plan.error_m)
               ? played.misses_m.norm() / std::sqrt(task_.goal.cols()) + penalty * excess_of(played)
               : HUGE_VAL;
  }

  std::vector<control::RolloutResult> play_roughly(const std::vector<control::Trajectory>& routes,
                                                   std::optional<double> duration_s) {
    std::vector<control::RolloutResult> takes(routes.size(), {routes.front()});
    const auto play = [&](std::size_t i) {
      takes[i] = rough_.play(routes[i], duration_s.value_or(duration_of(routes[i])));
    };
    for_each_in_parallel(routes.size(), options_.threads, play, options_.on_trial);
    std::ranges::for_each(takes, [&](const control::RolloutResult& played) { work_s_ += played.work_s; });
    return takes;
  }

  /// Keeps the nearest so far that breaks no limit.
  control::RolloutResult play_fully(const control::Trajectory& route) {
    if (duration_of(route) * options_.fps > most_frames) {
      throw InputError(
          fmt::format("the path would take over {} frames, which is the limit: allow more speed, or fewer "
                      "frames a second",
                      most_frames));
    }
    control::RolloutResult played = full_.play(route, duration_of(route));
    work_s_ += played.work_s;
    if (excess_of(played) < 1e-9 && played.plan.error_m < best_.plan.error_m) {
      best_ = played;
    }
    if (options_.on_trial) {
      options_.on_trial();
    }
    return played;
  }

  /// Straight, and bowed high, low and to either side.
  [[nodiscard]] std::vector<control::Trajectory> simple_routes() const {
    const Points ends = constraints_.kept_within(guessed_ends(task_), caution_m());
    constexpr double detour = 8;  // Times the distance from the goal.
    const Vector3d gravity = task_.setup.world.gravity;
    std::vector<control::Trajectory> routes{{start_, ends}};
    for (const auto& [upwards, sideways] : {std::pair(0.9, 0.0), {0.3, 0.0}, {0.02, 0.6}, {0.02, -0.6}}) {
      VectorXd bow = VectorXd::Zero(2 * start_.size());
      for (int i = 0; i < start_.cols(); ++i) {
        // Friction leaves dead ends, from which the way to the goal first leads far off.
        const Vector3d straight = ends.col(i) - start_.col(i) + Vector3d::Constant(1e-9);
        const Vector3d way =
            std::max(straight.norm(),
                     std::min(detour * shapes::mean_distance(task_.points, task_.goal), size_m_ / 6)) *
            straight.normalized();
        const Vector3d up = gravity.isZero() ? way.unitOrthogonal() : -gravity.normalized();
        bow.segment<3>(3 * i) = upwards * way.norm() * up + sideways * up.cross(way);
      }
      routes.push_back(routes.front().refined().changed_by(bow));
    }
    return routes;
  }

  /// By how much the better of a drag and a lift misses the goal.
  double miss_with(const Material& material) {
    const control::Rollout rollout(task_, {{material}}, constraints_, 1 / rough_step_s, rough_step_s);
    const std::vector<control::Trajectory> routes = simple_routes();
    double least_m = size_m_;
    for (const control::Trajectory& route : std::span(routes).first(2)) {
      const control::RolloutResult played = rollout.play(route, duration_of(route));
      work_s_ += played.work_s;
      least_m = std::min(least_m, played.plan.error_m);
    }
    return least_m;
  }

  /// The most promising first. The straight one is always judged in full.
  std::vector<control::RolloutResult> first_guesses() {
    const std::vector<control::Trajectory> routes = simple_routes();
    play_fully(routes.front());
    std::vector<control::RolloutResult> takes = play_roughly(routes, std::nullopt);
    std::ranges::stable_sort(takes, {},
                             [&](const control::RolloutResult& played) { return cost_of(played); });
    return takes;
  }

  /// Over a wide span, since friction makes the outcome rough.
  Slopes slopes_at(const control::Trajectory& route) {
    const double span_m = size_m_ / 100;
    std::vector<control::Trajectory> routes;
    routes.reserve(route.freedoms() + 1);
    for (int k = 0; k < route.freedoms(); ++k) {
      routes.push_back(route.changed_by(span_m * VectorXd::Unit(route.freedoms(), k)));
    }
    routes.push_back(route);
    const std::vector<control::RolloutResult> takes = play_roughly(routes, duration_of(route));
    const control::RolloutResult& centre = takes.back();
    Slopes slopes{MatrixXd::Zero(centre.misses_m.size(), route.freedoms()),
                  MatrixXd::Zero(centre.slack_m.size(), route.freedoms())};
    for (int k = 0; k < route.freedoms(); ++k) {
      if (std::isfinite(takes[k].plan.error_m + centre.plan.error_m)) {
        slopes.points.col(k) = (takes[k].misses_m - centre.misses_m) / span_m;
        slopes.slack.col(k) = (takes[k].slack_m - centre.slack_m) / span_m;
      }
    }
    const MatrixXd of_likeliest =
        std::exchange(slopes.points, MatrixXd(task_.goal.size() * std::ssize(ensemble_), route.freedoms()));
    for (int index = 0; const control::Member& member : ensemble_) {
      slopes.points.middleRows(index++ * task_.goal.size(), task_.goal.size()) =
          std::sqrt(member.weight) * of_likeliest;
    }
    return slopes;
  }

  [[nodiscard]] Proposal propose(const control::RolloutResult& played, const Slopes& slopes,
                                 double damping) const {
    constexpr int samples = 40;
    control::QuadraticProgramme programme(slopes.points, -played.misses_m,
                                          damping * static_cast<double>(task_.goal.cols()));
    std::vector<Hindrance> causes(played.slack_m.size(), Hindrance::stretch);
    for (int i = 0; i < played.slack_m.size(); ++i) {
      programme.require(slopes.slack.row(i), played.slack_m[i] - least_slack_m_[i] - caution_m());
    }
    for (int sample = 1; sample <= samples; ++sample) {
      const double share = 1.0 * sample / samples;
      for (const auto& [cause, distance_m, slope] : constraints_.margins_of(played.route.at(share))) {
        programme.require(played.route.slope_in_change(slope, share),
                          distance_m - caution_m() * std::min(square(3 * share), 1.0));
        causes.push_back(cause);
      }
    }
    const control::QuadraticProgramme::Solution solution = programme.solve();
    const std::optional<int> hardest = programme.hindrance_to(solution);
    return {solution.x * std::min(size_m_ / solution.x.cwiseAbs().maxCoeff(), 1.0),
            hardest ? causes[*hardest] : Hindrance::object};
  }

  /// Each time that it stalls, the route gets more freedom.
  void improve(const control::RolloutResult& guess) {
    control::RolloutResult played = play_fully(guess.route);
    while (std::isfinite(cost_of(played)) && !is_done()) {
      const double before = cost_of(played);
      descend(played);
      if (cost_of(played) > 0.9 * before) {
        if (played.route.degree() == highest_degree) {
          return;
        }
        played.route = played.route.refined();
      }
    }
  }

  /// Several steps with one set of slopes, which each step corrects by Broyden's rule.
  void descend(control::RolloutResult& played) {
    constexpr int steps = 5;
    Slopes slopes = slopes_at(played.route);
    constexpr double first_damping = 1e-3;
    double damping = first_damping;
    for (int step = 0; step < steps && !is_done(); ++step) {
      const VectorXd change = propose(played, slopes, damping).change;
      // A step that is damped to nothing meets no limit.
      const Hindrance hindrance = propose(played, slopes, first_damping).hindrance;
      if (!(change.norm() > 1e-5 * size_m_)) {
        hindrance_ = played.plan.error_m <= best_.plan.error_m ? hindrance : hindrance_;
        return;
      }
      const double best_m = best_.plan.error_m;
      control::RolloutResult next = play_fully(played.route.changed_by(change));
      hindrance_ = std::min(played.plan.error_m, next.plan.error_m) <= best_m ? hindrance : hindrance_;
      if (std::isfinite(next.plan.error_m)) {
        const auto correct = [&](MatrixXd& matrix, const VectorXd& seen) {
          matrix += (seen - matrix.lazyProduct(change)).eval().lazyProduct(change.transpose()) /
                    change.squaredNorm();
        };
        correct(slopes.points, next.misses_m - played.misses_m);
        correct(slopes.slack, next.slack_m - played.slack_m);
      }
      const bool is_better = cost_of(next) < cost_of(played);
      damping *= is_better ? 0.5 : 6;
      if (is_better) {
        played = std::move(next);
      }
    }
  }

  const Task& task_;
  const PlanOptions& options_;
  control::Constraints constraints_;
  double size_m_;
  Points start_;
  double work_s_ = 0;
  std::vector<control::Member> ensemble_;
  control::Rollout full_;
  control::Rollout rough_;  ///< With the likeliest material, whose slopes stand for those of the others.
  control::RolloutResult best_;
  VectorXd least_slack_m_;  ///< Under 0 for a geodesic that is too long even if nothing is done.
  Hindrance hindrance_ = Hindrance::object;  ///< That of the best rollout.
};

}  // namespace

Plan plan(const Task& task, const PlanOptions& options) {
  control::validate(task);
  if (!(options.fps >= 0.1 && options.fps <= 1e4) || !(options.effort_s.value_or(1) > 0)) {
    throw InputError(
        "the plan's options cannot be: give 0.1 to 10000 frames a second, and a positive effort");
  }
  return Planner(task, options).run();
}

}  // namespace limber
