#pragma once

#include <memory>
#include <optional>
#include <vector>

namespace limber::recordings {

/// Makes steady times of one stream's stamps, whose clock may be set while it runs. The clock of whoever
/// received them tells such a jump from a gap. Copies share what they know of jumps, so that streams of one
/// clock stay in step.
class StampClock {
 public:
  /// `pace` is how fast the stamps run beside the receiver's clock, as in a simulation.
  explicit StampClock(double pace = 1) : pace_(pace) {}

  /// Nothing for a stamp that repeats the last, or comes a little out of order.
  [[nodiscard]] std::optional<double> time_s(double stamp_s, double received_s);

  [[nodiscard]] bool has_jumped() const { return !offsets_s_->empty(); }

 private:
  double pace_;
  std::shared_ptr<std::vector<double>> offsets_s_ = std::make_shared<std::vector<double>>();
  double offset_s_ = 0;
  std::optional<double> stamp_s_;
  double received_s_ = 0;
  std::optional<double> step_s_;
};

}  // namespace limber::recordings
