#pragma once

#include <limber/control/task.hpp>
#include <limber/trackers/result.hpp>

namespace limber {

struct ServoOptions {
  /// If not, the task's material is ignored, and how the points follow the grippers is learned on the way.
  bool uses_model = true;
  double gain_per_s = 3;  ///< Keep it under a third of the inverse of the delay from camera to robot.
  double acceleration_m_per_s2 = 0.4;  ///< How fast a gripper may gain speed.
};

enum class ServoState {
  moving,
  arrived,  ///< At rest, within the tolerance.
  stuck,    ///< At rest, as near as it can get from here.
  blind,    ///< At rest, for as long as the object is not `tracked`.
};

[[nodiscard]] std::string_view to_string(ServoState state);

struct Command {
  std::map<int, Eigen::Vector3d> velocities{};  ///< In m/s, by gripper, to keep until the next result.
  ServoState state = ServoState::moving;
  double error_m = 0;                     ///< The mean distance of the points from the goal, as tracked.
  Hindrance hindrance = Hindrance::none;  ///< If it is stuck.
};

/// Steers an object to a goal by looking. It only ever goes downhill: a way round needs `plan`.
class Servo {
 public:
  /// Throws InputError if the task or the options cannot be used.
  explicit Servo(const Task& task, const ServoOptions& options = {});
  Servo(const Servo&) = delete;
  Servo(Servo&&) noexcept;
  Servo& operator=(const Servo&) = delete;
  Servo& operator=(Servo&&) noexcept;
  ~Servo();

  /// Takes each result of the tracker whose shape the task has, and the grippers as they were in its frame.
  /// Throws InputError if the result is of another shape, or one of the task's grippers is missing.
  [[nodiscard]] Command step(const Result& result, const std::vector<Gripper>& grippers);

  /// Replaces the goal, as when following the points of a plan.
  void aim_at(const Points& goal);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limber
