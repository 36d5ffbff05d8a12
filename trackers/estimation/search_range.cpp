#include "trackers/estimation/search_range.hpp"
#include "core/archive.hpp"
#include "trackers/observation/sensor.hpp"

namespace limber::tracking {

SearchRange AdaptiveThreshold::search_range(double step_s) const {
  constexpr double usual_error_m_per_s = 0.1;
  constexpr double sudden_move_m_per_s = 0.5;
  return {robust_weight(typical_error_m_per_s_, usual_error_m_per_s),
          scale_ * step_s * std::max(3 * large_error_m_per_s_, sudden_move_m_per_s), step_s / usual_step_s};
}

void AdaptiveThreshold::learn(const Points& predicted, const Points& found, const FitQuality& quality,
                              double step_s) {
  constexpr double lost_m_per_s = 2;  // What is contradicted is off by an unknown, large amount.
  constexpr double fastest_m_per_s = 3;
  constexpr double rise = 0.7;
  constexpr double fall = 0.2;
  std::vector<double> errors;
  for (int vertex = 0; vertex < found.cols(); ++vertex) {
    if (quality.visibilities[vertex] == Visibility::seen) {
      errors.push_back((predicted.col(vertex) - found.col(vertex)).norm() / (scale_ * step_s));
    }
  }
  const auto contradicted =
      static_cast<double>(std::ranges::count(quality.visibilities, Visibility::contradicted));
  const double wrong_share = contradicted / (contradicted + static_cast<double>(errors.size()) + 1);
  const auto follow = [&](double& estimate, double error) {
    estimate += (error > estimate ? rise : fall) * (std::min(error, fastest_m_per_s) - estimate);
  };
  follow(typical_error_m_per_s_, quantile(errors, 0.5));
  follow(large_error_m_per_s_, quantile(errors, 0.9) + wrong_share * lost_m_per_s);
}

void AdaptiveThreshold::serialise(const Archive& archive) {
  archive.hint("typical_error_m_per_s", typical_error_m_per_s_);
  archive.hint("large_error_m_per_s", large_error_m_per_s_);
}

}  // namespace limber::tracking
