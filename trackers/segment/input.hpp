#pragma once

#include <limber/trackers/segment.hpp>

#include "shapes/level_set/field.hpp"

namespace limber::tracking::segmentation {

// Both functions throw InputError for what `segment` cannot use.

[[nodiscard]] shapes::Grid checked_grid(const std::vector<cv::Mat>& slices, const SegmentOptions& options);

/// -1 on the cells of the start, and 1 on the others.
[[nodiscard]] shapes::Field start_field(const SegmentStart& start, const shapes::Grid& grid);

}  // namespace limber::tracking::segmentation
