#pragma once

#include "trackers/status/fit_quality.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// How far to believe a prediction.
struct SearchRange {
  double trust = 1;    ///< Scales the cost of leaving it.
  double reach_m = 0;  ///< How far from it the object may be.
  double steps = 1;    ///< The time since the last frame, in thirtieths of a second.
};

/// Unknown hands push the object, so a prediction is believed only as far as the recent ones were right.
class AdaptiveThreshold {
 public:
  /// See `Environment::scale`. Its speeds are those of a scene at scale 1.
  explicit AdaptiveThreshold(double scale) : scale_(scale) {}

  [[nodiscard]] SearchRange search_range(double step_s) const;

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
