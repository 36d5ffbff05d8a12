#pragma once

#include <limber/trackers/tracker.hpp>

namespace limber::tracking {

/// All that a tracker was made from, and can be made from again.
struct TrackerInputs {
  Frame first;
  cv::Mat labels;
  TrackerOptions options;
  bool may_divide = true;
  bool fits_range = true;  ///< As in `BackendInputs`. What a state has learned holds in one range only.
};

}  // namespace limber::tracking
