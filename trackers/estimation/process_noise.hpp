#pragma once

#include "trackers/estimation/posterior.hpp"

namespace limber::tracking {

/// How far the object strays from its prediction. Unknown hands push it, so that is estimated from the recent
/// innovations.
class ProcessNoise {
 public:
  /// See `Environment::scale`.
  explicit ProcessNoise(double scale) : scale_(scale) {}

  /// From the error of a prediction, which is that of the last fit and this noise over the step.
  [[nodiscard]] SearchRange search_range(const Spread& last, double step_s) const;

  /// Compares the vertices as predicted with the vertices as found.
  void learn(const Points& predicted, const Points& found, const FitQuality& quality, double step_s);

  void serialise(const Archive& archive);

 private:
  double scale_;
  // The first step comes with no velocity at all.
  double typical_error_m_per_s_ = 0.1;
  double large_error_m_per_s_ = 0.3;
};

}  // namespace limber::tracking
