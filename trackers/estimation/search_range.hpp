#pragma once

namespace limber::tracking {

/// How far to believe a prediction.
struct SearchRange {
  double trust = 1;    ///< Scales the cost of leaving it.
  double reach_m = 0;  ///< How far from it the object may be.
  double steps = 1;    ///< The time since the last frame, in thirtieths of a second.
};

}  // namespace limber::tracking
