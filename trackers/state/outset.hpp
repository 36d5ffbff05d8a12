#pragma once

#include <limber/trackers/tracker.hpp>

namespace limber {

/// All that a tracker was made from, and can be made from again.
struct Outset {
  Frame first;
  cv::Mat labels;
  TrackerOptions options;
  bool may_divide = true;
};

}  // namespace limber
