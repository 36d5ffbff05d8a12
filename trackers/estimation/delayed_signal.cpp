#include "trackers/estimation/delayed_signal.hpp"

#include <Eigen/Cholesky>

#include "core/numbers.hpp"

namespace limber::tracking {

void DelayedSignal::add(double step_s, const Eigen::VectorXd& value) {
  constexpr double memory_s = 1;
  samples_.emplace_back(samples_.empty() ? 0 : samples_.back().first + step_s, value);
  while (samples_.size() > 4 && samples_.back().first - samples_[1].first > memory_s) {
    samples_.pop_front();
  }
}

/// A parabola through the samples near that time, or near the end.
Eigen::VectorXd DelayedSignal::at(double ahead_s) const {
  constexpr double smoothing_s = 0.05;
  constexpr double ridge = 1e-6;  // With too few samples it makes the parabola a line, or a point.
  const double width_s = std::max(smoothing_s, 1.5 * span_s() / static_cast<double>(samples_.size()));
  const double near_s = std::clamp(ahead_s, -span_s(), 0.0);
  const auto powers_at = [&](double time_s) {
    const double x = (time_s - near_s) / width_s;
    return Eigen::Vector3d(1, x, x * x);
  };
  Eigen::Matrix3d moments = Eigen::Vector3d(0, square(ridge), ridge).asDiagonal();
  Eigen::Matrix3Xd sums = Eigen::Matrix3Xd::Zero(3, samples_.back().second.size());
  for (const auto& [time_s, value] : samples_) {
    const Eigen::Vector3d powers = powers_at(time_s - samples_.back().first);
    const double weight = std::exp(-powers[2] / 2);
    moments += weight * powers * powers.transpose();
    sums += weight * powers * value.transpose();
  }
  return sums.transpose() * moments.ldlt().solve(powers_at(std::max(ahead_s, -span_s())));
}

Eigen::VectorXd DelayedSignal::rate_at(double ahead_s) const {
  constexpr double step_s = 1e-3;
  return (at(ahead_s + step_s) - at(ahead_s)) / step_s;
}

void DelayedSignal::serialise(const Archive& archive, std::string_view name, Eigen::Index width) {
  std::optional<Eigen::MatrixXd> table(std::in_place, width + 1, samples_.size());
  for (int column = 0; const auto& [time_s, value] : samples_) {
    table->col(column++) << time_s, value;
  }
  archive.serialise(name, table);
  if (archive.is_read() && table) {
    archive.require(table->rows() == width + 1, name);
    samples_.clear();
    for (const auto& sample : table->colwise()) {
      archive.require(samples_.empty() || sample[0] >= samples_.back().first, name);
      samples_.emplace_back(sample[0], sample.tail(width));
    }
  }
}

double beyond_chance(double estimate, double variance) {
  constexpr double deviations = 2;
  return estimate * std::max(1 - square(square(deviations) * variance / (square(estimate) + 1e-30)), 0.0);
}

}  // namespace limber::tracking
