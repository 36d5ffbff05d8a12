#include "vision/recordings/stamp_clock.hpp"

#include <algorithm>
#include <cmath>

#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

std::optional<double> StampClock::time_s(double stamp_s, double received_s) {
  constexpr double most_disorder_s = 0.5;
  constexpr double most_delay_s = 5;  // By which one message may take longer to arrive than the next.

  if (stamp_s_) {
    double step_s = stamp_s - *stamp_s_;
    if (step_s <= 0 && step_s > -most_disorder_s) {
      return std::nullopt;
    }
    // The receiver's clock may have been set at the same time.
    const double received_step_s = pace_ * (received_s - received_s_);
    const bool is_received_steadily = received_step_s > 0 && received_step_s < longest_step_s;
    const double expected_s = is_received_steadily ? received_step_s : step_s_.value_or(1 / usual_fps);
    if (step_s <= 0 || step_s > most_delay_s + 3 * std::max(expected_s, step_s_.value_or(0))) {
      const double last_s = *stamp_s_ + offset_s_;
      const double wanted_s = last_s + expected_s - stamp_s;
      const auto suits = [&](double offset_s) {
        return std::abs(offset_s - wanted_s) < most_disorder_s && stamp_s + offset_s > last_s;
      };
      const auto known = std::ranges::find_if(*offsets_s_, suits);
      offset_s_ = suits(0) ? 0 : known != offsets_s_->end() ? *known : offsets_s_->emplace_back(wanted_s);
      step_s = expected_s;
    }
    step_s_ = step_s;
  }
  stamp_s_ = stamp_s;
  received_s_ = received_s;
  return stamp_s + offset_s_;
}

}  // namespace limber::recordings
