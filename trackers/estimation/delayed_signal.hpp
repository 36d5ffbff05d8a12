#pragma once

#include <Eigen/Core>
#include <deque>

#include "core/archive.hpp"

namespace limber::tracking {

/// The latest samples of something that moves smoothly, such as a gripper, for looking a little back or
/// ahead.
class DelayedSignal {
 public:
  /// The longest delay that is looked for. A longer one is a clock that was never set.
  static constexpr double longest_delay_s = 0.3;

  void add(double step_s, const Eigen::VectorXd& value);

  /// At a time after the latest sample, which is negative for the past. It needs a sample.
  [[nodiscard]] Eigen::VectorXd at(double ahead_s) const;
  [[nodiscard]] Eigen::VectorXd rate_at(double ahead_s) const;

  /// How far back the samples reach.
  [[nodiscard]] double span_s() const {
    return samples_.empty() ? 0 : samples_.back().first - samples_.front().first;
  }

  /// A sample has `width` numbers.
  void serialise(const Archive& archive, std::string_view name, Eigen::Index width);

 private:
  std::deque<std::pair<double, Eigen::VectorXd>> samples_;
};

/// An estimate that is drawn to 0 by as much as it could be chance, so that a true 0 costs nothing.
[[nodiscard]] double beyond_chance(double estimate, double variance);

}  // namespace limber::tracking
