#pragma once

#include <functional>
#include <limber/trackers/tracker.hpp>
#include <vector>

namespace limber {

struct SmoothingOptions {
  /// Whether the first frame follows the last, as in a heartbeat. The last may also repeat the first.
  bool periodic = false;
  /// Called after each frame of each pass: for most frames once or twice. What it throws ends the work.
  std::function<void()> on_step{};
};

/// Tracks recorded video as SceneTracker does, but every result draws on later frames too. A mask in any
/// frame is adopted there, and corrects the frames before it as well as those after it.
///
/// Gives the results of each frame. Throws InputError as SceneTracker does, and for a kind that needs depth.
[[nodiscard]] std::vector<std::vector<Result>> track_and_smooth(const std::vector<Frame>& frames,
                                                                const cv::Mat& labels,
                                                                const TrackerOptions& options,
                                                                const SmoothingOptions& smoothing = {});
[[nodiscard]] inline std::vector<std::vector<Result>> track_and_smooth(
    const std::vector<Frame>& frames, const DrawnMask& labels, const TrackerOptions& options,
    const SmoothingOptions& smoothing = {}) {
  return track_and_smooth(frames, frames.empty() ? cv::Mat() : frames.front().undistortion.of_mask(labels),
                          options, smoothing);
}

}  // namespace limber
