#include <fmt/core.h>

#include <limber/error.hpp>

#include "control/quadratic_programme.hpp"
#include "control/rollout.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

using Eigen::MatrixXd;
using Eigen::Vector3d;
using Eigen::VectorXd;

constexpr double rough_step_s = 0.1;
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

/// Shoots: it varies a route by sequential quadratic programming, with slopes from a rough simulation and
/// verdicts from the full one. Friction makes the outcome depend on the whole way, not only on its end.
class Planner {
 public:
  Planner(const Task& task, const PlanOptions& options)
      : task_(task),
        options_(options),
        constraints_(task),
        full_(task, constraints_, options.fps, 0),
        rough_(task, constraints_, 1 / rough_step_s, rough_step_s),
        size_m_(shapes::diagonal_of(task.setup.shape.vertices)),
        start_(control::positions_of(task.setup.handling.grippers)),
        best_(full_.play({start_, start_}, 1 / options.fps)),
        least_slack_m_((best_.slack_m.array() - 2 * caution_m()).min(0)) {
    if (!std::isfinite(best_.plan.error_m)) {
      throw InputError("the model is unstable even with the grippers still: check the material's units");
    }
  }

  Plan run() {
    if (!is_done()) {
      std::vector<control::RolloutResult> guesses = first_guesses();
      for (std::size_t i = 0; i < guesses.size() && !is_done() && (i == 0 || !is_there()); ++i) {
        improve(guesses[i]);
      }
    }
    best_.plan.hindrance = is_there() ? Hindrance::none : hindrance_;
    return best_.plan;
  }

 private:
  /// How the points' last places and the sinews' slack change with the route.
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

  [[nodiscard]] double excess_of(const control::RolloutResult& take) const {
    return std::max(take.trespass_m, (least_slack_m_ - take.slack_m).maxCoeff());
  }

  [[nodiscard]] bool is_there() const { return best_.plan.error_m <= task_.tolerance_m; }

  [[nodiscard]] bool is_done() const {
    return best_.plan.error_m < task_.tolerance_m / 5 || work_s_ > options_.effort_s;
  }

  [[nodiscard]] double duration_of(const control::Trajectory& route) const {
    return route.duration_s(task_.limits.speed_m_per_s);
  }

  [[nodiscard]] double cost_of(const control::RolloutResult& take) const {
    constexpr double penalty = 5;
    const Points misses = take.plan.points.back() - task_.goal;
    return std::isfinite(take.plan.error_m)
               ? misses.norm() / std::sqrt(misses.cols()) + penalty * excess_of(take)
               : HUGE_VAL;
  }

  std::vector<control::RolloutResult> play_roughly(const std::vector<control::Trajectory>& routes,
                                                   std::optional<double> duration_s) {
    std::vector<control::RolloutResult> takes(routes.size(), {routes.front()});
    const auto play = [&](std::size_t i) {
      takes[i] = rough_.play(routes[i], duration_s.value_or(duration_of(routes[i])));
    };
    for_each_in_parallel(routes.size(), options_.threads, play, options_.on_trial);
    std::ranges::for_each(takes, [&](const control::RolloutResult& take) { work_s_ += take.work_s; });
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
    control::RolloutResult take = full_.play(route, duration_of(route));
    work_s_ += take.work_s;
    if (excess_of(take) < 1e-12 && take.plan.error_m < best_.plan.error_m) {
      best_ = take;
    }
    if (options_.on_trial) {
      options_.on_trial();
    }
    return take;
  }

  /// Straight, and bowed upwards and to either side: the most promising first.
  std::vector<control::RolloutResult> first_guesses() {
    const Points ends = guessed_ends(task_);
    const Vector3d gravity = task_.setup.world.gravity;
    std::vector<control::Trajectory> routes{{start_, ends}};
    for (const auto& [upwards, sideways] : {std::pair(0.3, 0.0), {0.9, 0.0}, {0.0, 0.6}, {0.0, -0.6}}) {
      VectorXd bow = VectorXd::Zero(2 * start_.size());
      for (int i = 0; i < start_.cols(); ++i) {
        const Vector3d way = ends.col(i) - start_.col(i);
        const Vector3d up =
            gravity.isZero() ? (way + Vector3d::Constant(1e-9)).unitOrthogonal() : -gravity.normalized();
        bow.segment<3>(3 * i) = upwards * way.norm() * up + sideways * up.cross(way);
      }
      routes.push_back(routes.front().refined().changed_by(bow));
    }
    std::vector<control::RolloutResult> takes = play_roughly(routes, std::nullopt);
    std::ranges::stable_sort(takes, {}, [&](const control::RolloutResult& take) { return cost_of(take); });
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
    Slopes slopes{MatrixXd::Zero(task_.goal.size(), route.freedoms()),
                  MatrixXd::Zero(centre.slack_m.size(), route.freedoms())};
    for (int k = 0; k < route.freedoms(); ++k) {
      if (std::isfinite(takes[k].plan.error_m + centre.plan.error_m)) {
        slopes.points.col(k) = shapes::flat(takes[k].plan.points.back() - centre.plan.points.back()) / span_m;
        slopes.slack.col(k) = (takes[k].slack_m - centre.slack_m) / span_m;
      }
    }
    return slopes;
  }

  [[nodiscard]] Proposal propose(const control::RolloutResult& take, const Slopes& slopes,
                                 double damping) const {
    constexpr int samples = 40;
    control::QuadraticProgramme programme(slopes.points, shapes::flat(task_.goal - take.plan.points.back()),
                                          damping * static_cast<double>(task_.goal.cols()));
    std::vector<Hindrance> causes(take.slack_m.size(), Hindrance::stretch);
    for (int i = 0; i < take.slack_m.size(); ++i) {
      programme.require(slopes.slack.row(i), take.slack_m[i] - least_slack_m_[i] - caution_m());
    }
    for (int sample = 1; sample <= samples; ++sample) {
      const double share = 1.0 * sample / samples;
      for (const auto& [cause, distance_m, slope] : constraints_.margins_of(take.route.at(share))) {
        programme.require(take.route.slope_in_change(slope, share),
                          distance_m - caution_m() * std::min(square(3 * share), 1.0));
        causes.push_back(cause);
      }
    }
    const auto [change, pressures] = programme.solve();
    int hardest = 0;
    return {change * std::min(size_m_ / change.cwiseAbs().maxCoeff(), 1.0),
            pressures.maxCoeff(&hardest) > 0 ? causes[hardest] : Hindrance::object};
  }

  /// Each time that it stalls, the route gets more freedom.
  void improve(const control::RolloutResult& guess) {
    control::RolloutResult take = play_fully(guess.route);
    while (std::isfinite(cost_of(take)) && !is_done()) {
      const double before = cost_of(take);
      descend(take);
      if (cost_of(take) > 0.9 * before) {
        if (take.route.degree() == highest_degree) {
          return;
        }
        take.route = take.route.refined();
      }
    }
  }

  /// Several steps with one set of slopes, which each step corrects by Broyden's rule.
  void descend(control::RolloutResult& take) {
    constexpr int steps = 5;
    Slopes slopes = slopes_at(take.route);
    double damping = 1e-3;
    for (int step = 0; step < steps && !is_done(); ++step) {
      const auto [proposed, hindrance] = propose(take, slopes, damping);
      const VectorXd& change = proposed;  // A lambda cannot capture a binding in clang 14.
      if (!(change.norm() > 1e-5 * size_m_)) {
        hindrance_ = take.plan.error_m <= best_.plan.error_m ? hindrance : hindrance_;
        return;
      }
      const double best_m = best_.plan.error_m;
      control::RolloutResult next = play_fully(take.route.changed_by(change));
      hindrance_ = std::min(take.plan.error_m, next.plan.error_m) <= best_m ? hindrance : hindrance_;
      if (std::isfinite(next.plan.error_m)) {
        const auto correct = [&](MatrixXd& matrix, const VectorXd& seen) {
          matrix += (seen - matrix.lazyProduct(change)).eval().lazyProduct(change.transpose()) /
                    change.squaredNorm();
        };
        correct(slopes.points, shapes::flat(next.plan.points.back() - take.plan.points.back()));
        correct(slopes.slack, next.slack_m - take.slack_m);
      }
      const bool is_better = cost_of(next) < cost_of(take);
      damping *= is_better ? 0.5 : 6;
      if (is_better) {
        take = std::move(next);
      }
    }
  }

  const Task& task_;
  const PlanOptions& options_;
  control::Constraints constraints_;
  control::Rollout full_;
  control::Rollout rough_;
  double size_m_;
  Points start_;
  control::RolloutResult best_;
  VectorXd least_slack_m_;  ///< Under 0 for a sinew that is too long even if nothing is done.
  Hindrance hindrance_ = Hindrance::object;  ///< That of the best take.
  double work_s_ = 0;
};

}  // namespace

Plan plan(const Task& task, const PlanOptions& options) {
  control::validate(task);
  if (!(options.fps >= 0.1 && options.fps <= 1e4) || !(options.effort_s > 0)) {
    throw InputError(
        "the plan's options cannot be: give 0.1 to 10000 frames a second, and a positive effort");
  }
  return Planner(task, options).run();
}

}  // namespace limber
