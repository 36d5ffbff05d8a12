#include "simulation/trials/circling.hpp"

#include <limber/control/inverse.hpp>
#include <numbers>

#include "simulation/trials/tripod.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;
using Eigen::VectorXd;

/// The real robot: a finer mesh, another stiffness, and horns that sit up to 3 degrees off.
class RealTripod {
 public:
  explicit RealTripod(unsigned seed)
      : design_(tripod(4)), robot_(made_real(design_, seed)), workcell_({0, -0.17, 0.4}, seed) {
    cv::RNG random = seeded(~seed);
    std::ranges::generate(offsets_rad_, [&] { return random.uniform(-most_offset_rad, most_offset_rad); });
  }

  void actuate(const VectorXd& angles_rad) { robot_.actuate(angles_rad + offsets_rad_); }
  [[nodiscard]] const SoftRobot& robot() const { return robot_; }

  SimulatedFrame look() {
    const Mesh shape = robot_.shape();
    std::vector<SceneObject> props{painted(shape, 2 * design_.shape.vertices, foam)};
    std::ranges::move(tripod_stand(design_, robot_.settings()), std::back_inserter(props));
    return workcell_.look(shape, props);
  }

 private:
  static constexpr double most_offset_rad = 3 * std::numbers::pi / 180;

  static RobotDesign made_real(RobotDesign design, unsigned seed) {
    design.material.stiffness *= seed % 2 == 1 ? 2 : 0.5;
    for (Actuator& actuator : design.actuators) {
      actuator.setting = {actuator.setting.least - most_offset_rad, actuator.setting.most + most_offset_rad};
    }
    return design;
  }

  RobotDesign design_;
  SoftRobot robot_;
  Workcell workcell_;
  Vector3d offsets_rad_;
};

double greatest_width_m(const Points& points) {
  double width_m = 0;
  for (const auto& point : points.colwise()) {
    width_m = std::max(width_m, (points.colwise() - point).colwise().norm().maxCoeff());
  }
  return width_m;
}

int count_broken(const RobotDesign& design, const VectorXd& angles_rad, const VectorXd& torques_n_m) {
  const auto is_beyond = [](double value, const Range& range) {
    return value < range.least || value > range.most;
  };
  int broken = 0;
  for (int i = 0; i < angles_rad.size(); ++i) {
    broken += static_cast<int>(is_beyond(angles_rad[i], design.actuators[i].setting) ||
                               is_beyond(torques_n_m[i], design.actuators[i].answer));
  }
  return broken;
}

}  // namespace

CirclingOutcome circle(const CirclingTrial& trial) {
  constexpr double radius_m = 0.007;
  constexpr double home_rad = -1.25;
  const int lead_in = trial.frames / 6;  // From the middle out to the circle.
  const RobotDesign design = tripod(2);
  SoftRobot twin(design);
  RealTripod real(trial.seed);
  twin.actuate(Vector3d::Constant(home_rad));
  real.actuate(twin.settings());
  const Vector3d centre = twin.tips();
  const auto on_circle = [&](int frame) -> Vector3d {
    const double angle = 2 * std::numbers::pi * std::max(frame, 0) / trial.frames;
    return centre + radius_m * std::min(1 + 1.0 * frame / lead_in, 1.0) *
                        Vector3d(std::cos(angle), std::sin(angle), 0);
  };

  // The tip is marked as a user would mark it: by its pixel in the first frame.
  const SimulatedFrame first = real.look();
  const Eigen::Vector2d mark =
      first.frame.camera.project(first.frame.pose.inverse() * Vector3d(real.robot().tips()));
  Tracker tracker(first.frame, first.truth.mask,
                  {.object = "solid", .points = {mark}, .shape = twin.shape()});

  CirclingOutcome outcome;
  outcome.size_m = greatest_width_m(real.robot().shape().vertices);
  for (int frame = -lead_in; frame <= trial.frames; ++frame) {
    const ThreadClock correcting;
    if (const Result& seen = tracker.result(); trial.is_corrected && seen.status == Status::tracked) {
      twin.correct(seen.points.front().position);
    }
    const double correction_ms = correcting.milliseconds();
    const ThreadClock solving;
    reach_for(twin, on_circle(frame));
    const double solve_ms = solving.milliseconds();
    real.actuate(twin.settings());
    if (trial.is_corrected || trial.observer) {
      const Frame next = real.look().frame;
      tracker.track(next);
      if (trial.observer) {
        trial.observer(next, tracker.result(), on_circle(frame));
      }
    }
    outcome.limits_broken += count_broken(design, twin.settings(), real.robot().answers());
    if (frame >= 0) {
      outcome.errors_m.push_back((real.robot().tips() - on_circle(frame)).norm());
      outcome.angles_rad.push_back(twin.settings());
      outcome.solves_ms.push_back(solve_ms);
      outcome.corrections_ms.push_back(correction_ms);
    }
  }
  return outcome;
}

}  // namespace limber::simulation
