#include <limber/control/closed_loop.hpp>

#include "control/constraints.hpp"
#include "control/ensemble.hpp"
#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {

struct ClosedLoop::State {
  State(const Task& given, const ClosedLoopOptions& options)
      : first(given),
        now(given),
        options(options),
        servo(given, options.servo),
        constraints(given),
        points(given.points, given.setup.shape) {
    // Or each plan would take the shape that the last has left for the relaxed one.
    now.relaxed = given.relaxed.size() > 0 ? given.relaxed : given.setup.shape.vertices;
  }

  /// The servo has checked the result and the grippers.
  void look(const Result& result, const std::vector<Gripper>& grippers, double interval_s) {
    constexpr double between_measurements_s = 0.2;
    constexpr std::size_t most_measurements = 150;
    now.setup.shape.vertices = result.mesh.vertices.leftCols(first.setup.shape.vertices.cols());
    now.setup.velocity = {};
    now.points = points.follow(now.setup.shape);
    for (Gripper& own : now.setup.handling.grippers) {
      own = *std::ranges::find(grippers, own.id, &Gripper::id);
    }
    watched_s += interval_s;
    if (seen.size() < most_measurements &&
        watched_s > (seen.empty() ? 0 : seen.back().time_s) + between_measurements_s) {
      Measurement& measurement = seen.emplace_back(Measurement{watched_s, now.setup.handling});
      for (int vertex = 0; vertex < now.setup.shape.vertices.cols(); ++vertex) {
        if (result.vertex_visible[vertex]) {
          measurement.seen.push_back(vertex);
        }
      }
      measurement.positions = now.setup.shape.vertices(Eigen::indexing::all, measurement.seen);
    }
  }

  /// Leaves the path empty if none is worth taking.
  void plan_anew(double error_m) {
    constexpr double least_gain = 0.8;  // A plan must promise under this share of the error.
    ++plans;
    now.material = control::likeliest_material(first, seen);
    Plan found = plan(now, options.plan);
    // The model's own error does not count against a plan, since the servo follows it.
    is_exhausted = found.error_m > std::hypot(least_gain * error_m, control::model_error_m(now, found));
    path = is_exhausted ? std::vector<Handling>() : std::move(found.path);
    along_s = 0;
  }

  [[nodiscard]] Points planned_at(double time_s) const {
    const double place = std::min(time_s * options.plan.fps, static_cast<double>(path.size() - 1));
    const Points before = control::positions_of(path[static_cast<std::size_t>(place)].grippers);
    const Points after = control::positions_of(path[static_cast<std::size_t>(std::ceil(place))].grippers);
    return before + (place - std::floor(place)) * (after - before);
  }

  /// The path's own velocities, and a share of the way back to it.
  void follow_path(double interval_s, Command& command) {
    const Points here = planned_at(along_s);
    const Points grippers = control::positions_of(now.setup.handling.grippers);
    const Points velocities = constraints.safe_velocities(
        grippers,
        (planned_at(along_s += interval_s) - here) / interval_s +
            std::min(options.servo.gain_per_s, 0.5 / interval_s) * (here - grippers),
        interval_s, first.limits.speed_m_per_s);
    for (int column = 0; const Gripper& gripper : now.setup.handling.grippers) {
      command.velocities[gripper.id] = velocities.col(column++);
    }
    if (along_s * options.plan.fps > static_cast<double>(path.size())) {
      path.clear();
      servo = Servo(now, options.servo);
    }
  }

  Task first;
  Task now;
  ClosedLoopOptions options;
  Servo servo;
  control::Constraints constraints;
  control::BoundPoints points;
  std::vector<Measurement> seen;
  std::vector<Handling> path;  ///< That is being followed,
  double along_s = 0;          ///< and how far.
  double time_s = HUGE_VAL;
  double watched_s = 0;
  int rests = 0;  ///< Steps in a row at rest.
  int plans = 0;
  bool is_exhausted = false;
};

ClosedLoop::ClosedLoop(const Task& task, const ClosedLoopOptions& options)
    : state_(std::make_unique<State>(task, options)) {}
ClosedLoop::ClosedLoop(ClosedLoop&&) noexcept = default;
ClosedLoop& ClosedLoop::operator=(ClosedLoop&&) noexcept = default;
ClosedLoop::~ClosedLoop() = default;

Command ClosedLoop::step(const Result& result, const std::vector<Gripper>& grippers) {
  constexpr double near_share = 0.6;          // Of the tolerance, since the tracker errs too.
  constexpr double longest_interval_s = 0.2;  // The frames that came while it planned do not count.
  constexpr int rests_before_planning = 3;
  State& state = *state_;
  Command command = state.servo.step(result, grippers);
  const double passed_s = result.time_s - std::exchange(state.time_s, result.time_s);
  const double interval_s = passed_s > 0 ? std::min(passed_s, longest_interval_s) : usual_step_s;
  if (command.state == ServoState::blind) {
    return command;
  }
  state.look(result, grippers, interval_s);
  state.rests = command.state == ServoState::moving || !state.path.empty() ? 0 : state.rests + 1;
  const bool may_plan = state.rests > 0 && command.error_m > near_share * state.first.tolerance_m &&
                        state.plans < state.options.most_plans && !state.is_exhausted;
  if (may_plan && state.rests > rests_before_planning) {
    state.plan_anew(command.error_m);
  }
  if (may_plan || !state.path.empty()) {
    command.state = ServoState::moving;
    command.hindrance = Hindrance::none;
  }
  if (!state.path.empty()) {
    state.follow_path(interval_s, command);
  }
  return command;
}

const Material& ClosedLoop::material() const {
  return state_->now.material;
}

int ClosedLoop::plans() const {
  return state_->plans;
}

}  // namespace limber
