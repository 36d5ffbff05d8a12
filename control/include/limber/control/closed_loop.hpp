#pragma once

#include <limber/control/plan.hpp>
#include <limber/control/servo.hpp>

namespace limber {

struct ClosedLoopOptions {
  ServoOptions servo{};
  PlanOptions plan{};
  int most_plans = 3;
};

/// Servos to a goal. Where that is stuck, it learns the material from what it has seen, plans a way out,
/// follows that, and servos again.
class ClosedLoop {
 public:
  /// Throws InputError if the task or the options cannot be used.
  explicit ClosedLoop(const Task& task, const ClosedLoopOptions& options = {});
  ClosedLoop(const ClosedLoop&) = delete;
  ClosedLoop(ClosedLoop&&) noexcept;
  ClosedLoop& operator=(const ClosedLoop&) = delete;
  ClosedLoop& operator=(ClosedLoop&&) noexcept;
  ~ClosedLoop();

  /// As `Servo::step`. A step that plans takes seconds, and comes only after one whose velocities were 0. The
  /// state is `moving` for as long as there is something left to try.
  [[nodiscard]] Command step(const Result& result, const std::vector<Gripper>& grippers);

  [[nodiscard]] const Material& material() const;  ///< As learned so far.
  [[nodiscard]] int plans() const;                 ///< How many it has made.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limber
