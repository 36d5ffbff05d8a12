#pragma once

#include <functional>
#include <limber/trackers/tracker.hpp>
#include <span>
#include <utility>
#include <vector>

namespace limber::tracking {

/// The results of each of a run of frames.
using Pass = std::vector<std::vector<Result>>;

/// Names a point throughout a pass. One of the user's keeps its name when its object divides.
using PointName = std::pair<int, int>;
[[nodiscard]] inline PointName name_of(const TrackedPoint& point, const Result& result,
                                       const TrackerOptions& options) {
  return {options.points.empty() ? result.label : 0, point.id};
}

/// Improves `forward`, the results of `frames`, by tracking from `end` back to the first of them. The first
/// frame's objects are known, and so are those of `end` in the last.
void correct_backwards(std::span<const Frame> frames, std::span<std::vector<Result>> forward,
                       const std::vector<Result>& end, const TrackerOptions& options,
                       const std::function<void()>& on_step);

/// Wherever an object was lost or occluded and then found again, follows it back into that gap.
void narrow_gaps(std::span<const Frame> frames, std::span<std::vector<Result>> forward,
                 const TrackerOptions& options, const std::function<void()>& on_step);

}  // namespace limber::tracking
