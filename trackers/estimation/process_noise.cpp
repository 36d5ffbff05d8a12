#include "trackers/estimation/process_noise.hpp"

#include "core/archive.hpp"
#include "trackers/estimation/parameters.hpp"
#include "trackers/observation/sensor.hpp"

namespace limber::tracking {

using parameters::prediction;

SearchRange ProcessNoise::search_range(const Spread& last, double step_s) const {
  const double scaled_s = scale_ * step_s;
  // Much of a fit's error lies along the object, where the next frame will not contradict it either.
  const double typical_m = std::hypot(last.typical_m / 2, typical_error_m_per_s_ * scaled_s);
  const double large_m = std::hypot(last.large_m, large_error_m_per_s_ * scaled_s);
  return {robust_weight(typical_m, prediction.usual_error_m_per_s * scaled_s),
          std::max(prediction.reach_deviations * large_m, prediction.sudden_move_m_per_s * scaled_s),
          step_s / usual_step_s};
}

void ProcessNoise::learn(const Points& predicted, const Points& found, const FitQuality& quality,
                         double step_s) {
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
    const double aim = std::min(error, prediction.fastest_m_per_s);
    estimate =
        aim + (estimate - aim) * std::exp(-step_s / (aim > estimate ? prediction.rise_s : prediction.fall_s));
  };
  follow(typical_error_m_per_s_, quantile(errors, 0.5));
  follow(large_error_m_per_s_, quantile(errors, 0.9) + wrong_share * prediction.contradicted_m_per_s);
}

void ProcessNoise::serialise(const Archive& archive) {
  archive.hint("typical_error_m_per_s", typical_error_m_per_s_);
  archive.hint("large_error_m_per_s", large_error_m_per_s_);
}

}  // namespace limber::tracking
