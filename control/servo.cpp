#include <fmt/core.h>

#include <limber/control/servo.hpp>
#include <limber/error.hpp>

#include "control/constraints.hpp"
#include "control/jacobian.hpp"
#include "control/quadratic_programme.hpp"
#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {
namespace {

const Task& checked_for_servo(const Task& task, const ServoOptions& options) {
  control::validate(task);
  if (!(options.gain_per_s > 0 && options.acceleration_m_per_s2 > 0) || !std::isfinite(options.gain_per_s)) {
    throw InputError("the servo's gain or acceleration cannot be: give positive numbers");
  }
  return task;
}

}  // namespace

struct Servo::State {
  State(const Task& given, const ServoOptions& options)
      : task(checked_for_servo(given, options)),
        options(options),
        constraints(task),
        points(task.points, task.setup.shape),
        jacobian(options.uses_model ? control::modelled_jacobian(task) : control::learned_jacobian(task)),
        size_m(shapes::diagonal_of(task.setup.shape.vertices)) {}

  [[nodiscard]] std::vector<Gripper> own_of(const std::vector<Gripper>& grippers) const {
    std::vector<Gripper> own = task.setup.handling.grippers;
    for (Gripper& gripper : own) {
      const auto found = std::ranges::find(grippers, gripper.id, &Gripper::id);
      if (found == grippers.end() || !found->position.allFinite()) {
        throw InputError(
            fmt::format("gripper {} is missing: give its position with each result", gripper.id));
      }
      gripper = *found;
    }
    return own;
  }

  /// The time since the last result, for which the next command is expected to stand too.
  double interval_to(double now_s) {
    const double interval_s = now_s - std::exchange(time_s, now_s);
    return interval_s > 0 ? interval_s : usual_step_s;
  }

  /// For x, y and z of each point. What friction holds can be pulled too far but hardly pushed back, so the
  /// points near the grippers, which answer most surely, are placed first.
  [[nodiscard]] Eigen::VectorXd weights_for(const control::ServoObservation& now,
                                            const Result& result) const {
    constexpr double hidden_weight = 0.5;  // Where a point is hidden, the tracker only guesses.
    const Points grippers = control::positions_of(now.grippers);
    Eigen::VectorXd weights(now.points.size());
    for (int point = 0; point < now.points.cols(); ++point) {
      double seen = 0;
      for (const auto& [vertex, share] : points.anchor(point)) {
        seen += result.vertex_visible[vertex] ? share : 0;
      }
      const double away = (grippers.colwise() - now.points.col(point)).colwise().norm().minCoeff() / size_m;
      weights.segment<3>(3 * point).setConstant(std::exp(-focus * std::min(away, 1.0)) *
                                                std::lerp(hidden_weight, 1, seen));
    }
    return weights;
  }

  /// The move of the grippers that would bring the points nearest to the goal, if all were linear.
  [[nodiscard]] std::pair<Points, Hindrance> best_move(const control::ServoObservation& now,
                                                       const Result& result, double interval_s) {
    constexpr double damping = 5e-4;
    const double widening = remembered(0.7, interval_s);
    const Eigen::VectorXd weights = weights_for(now, result);
    control::QuadraticProgramme programme(weights.asDiagonal() * jacobian->at(now),
                                          weights.cwiseProduct(shapes::flat(task.goal - now.points)),
                                          damping * weights.squaredNorm() / 3);
    const std::vector<control::Margin> margins = constraints.margins_of(control::positions_of(now.grippers));
    for (const control::Margin& margin : margins) {
      programme.require(margin.slope, margin.distance_m - size_m / 1000);
    }
    const control::QuadraticProgramme::Solution solution = programme.solve();
    const Eigen::VectorXd& move = solution.x;
    focus *= move.cwiseAbs().maxCoeff() < size_m / 80 || stalled_s > 0.5 / options.gain_per_s ? widening : 1;
    const std::optional<int> hardest = programme.hindrance_to(solution);
    return {Points::Map(move.data(), 3, move.size() / 3),
            hardest ? margins[*hardest].cause : Hindrance::object};
  }

  /// It comes to rest when the error has stopped falling, and soon if little was left to do. It starts again
  /// only for more than noise.
  [[nodiscard]] bool rests_at(double error_m, const Points& move, double interval_s) {
    const double patience_s =
        (move.colwise().norm().maxCoeff() < task.tolerance_m ? 0.6 : 6) / options.gain_per_s;
    if (is_resting ? std::abs(error_m - marked_error_m) > task.tolerance_m / 2
                   : error_m < marked_error_m - task.tolerance_m / 40) {
      start_anew(error_m);
    } else if (!is_resting && (stalled_s += interval_s) > patience_s) {
      marked_error_m = error_m;
      is_resting = true;
    }
    return is_resting;
  }

  void start_anew(double error_m = HUGE_VAL) {
    marked_error_m = error_m;
    stalled_s = 0;
    is_resting = false;
  }

  /// Scaled as a whole, the move keeps to the limits that it was found within.
  [[nodiscard]] Points velocities_for(const Points& move, const Points& grippers, double interval_s) const {
    return constraints.safe_velocities(
        grippers, std::min(options.gain_per_s, 0.5 / interval_s) * move, interval_s,
        std::min(task.limits.speed_m_per_s, speed_m_per_s + options.acceleration_m_per_s2 * interval_s));
  }

  Task task;
  ServoOptions options;
  control::Constraints constraints;
  control::BoundPoints points;
  std::unique_ptr<control::Jacobian> jacobian;
  double size_m;
  double time_s = HUGE_VAL;
  double speed_m_per_s = 0;
  static constexpr double first_focus = 12;
  double focus =
      first_focus;  ///< How fast a point's weight falls with its distance from a gripper, in sizes.
  double marked_error_m = HUGE_VAL;  ///< When it last fell, or came to rest.
  double stalled_s = 0;
  bool is_resting = false;
};

std::string_view to_string(ServoState state) {
  constexpr std::array<std::string_view, 4> names{"moving", "arrived", "stuck", "blind"};
  return names.at(static_cast<std::size_t>(state));
}

Servo::Servo(const Task& task, const ServoOptions& options)
    : state_(std::make_unique<State>(task, options)) {}
Servo::Servo(Servo&&) noexcept = default;
Servo& Servo::operator=(Servo&&) noexcept = default;
Servo::~Servo() = default;

void Servo::aim_at(const Points& goal) {
  control::validate_goal(goal, state_->task.points);
  if (std::exchange(state_->task.goal, goal) != goal) {
    state_->focus = state_->is_resting ? State::first_focus : state_->focus;
    state_->start_anew();
  }
}

Command Servo::step(const Result& result, const std::vector<Gripper>& grippers) {
  State& state = *state_;
  const Task& task = state.task;
  Mesh known = task.setup.shape;
  if (!shapes::has_grown_from(result.mesh, known) || result.mesh.radius_m != known.radius_m ||
      std::ssize(result.vertex_visible) != result.mesh.vertices.cols()) {
    throw InputError("the result is of another shape than the task: take both from one tracker");
  }
  known.vertices = result.mesh.vertices.leftCols(known.vertices.cols());
  const std::vector<Gripper> own = state.own_of(grippers);
  const double interval_s = state.interval_to(result.time_s);
  const Points points = known.vertices.allFinite() ? state.points.follow(known) : NAN * task.points;

  Command command{.state = ServoState::blind, .error_m = shapes::mean_distance(points, task.goal)};
  Points velocities = Points::Zero(3, std::ssize(own));
  if (result.status == Status::tracked && points.allFinite()) {
    const auto [move, hindrance] = state.best_move({known, own, points}, result, interval_s);
    if (!state.rests_at(command.error_m, move, interval_s)) {
      command.state = ServoState::moving;
      velocities = state.velocities_for(move, control::positions_of(own), interval_s);
    } else if (command.error_m <= task.tolerance_m) {
      command.state = ServoState::arrived;
    } else {
      command.state = ServoState::stuck;
      command.hindrance = hindrance;
    }
  }
  state.speed_m_per_s = velocities.colwise().norm().maxCoeff();
  for (int i = 0; i < velocities.cols(); ++i) {
    command.velocities[own[i].id] = velocities.col(i);
  }
  return command;
}

}  // namespace limber
