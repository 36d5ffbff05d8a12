#pragma once

#include <limber/trackers/tracker.hpp>

#include "apps/track/settings.hpp"
#include "apps/track/track_input.hpp"
#include "io/results/scene.hpp"

namespace limber::apps {

/// A SceneTracker made from the command line. Adds file and flag names to its errors.
class Session {
 public:
  Session(const TrackInput& input, const TrackSettings& settings);

  void track(const Frame& frame, std::optional<std::chrono::steady_clock::time_point> arrival);

  /// Replaces the latest results by those of the same frame with this mask.
  void correct(const cv::Mat& labels);

  [[nodiscard]] const io::Scene& scene() const { return scene_; }
  [[nodiscard]] const TrackerOptions& options() const { return options_; }
  [[nodiscard]] const SceneTracker& tracker() const { return *tracker_; }
  [[nodiscard]] const io::SceneFrame& latest() const { return latest_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// By id, whether each gripper so far has come near enough to take hold.
  [[nodiscard]] const std::map<int, bool>& has_held() const { return has_held_; }

  [[nodiscard]] std::vector<int> idle_cameras() const {
    return tracker_ ? tracker_->idle_cameras() : std::vector<int>();
  }

 private:
  void check_positions(const std::filesystem::path& file);
  void note_grasps();

  void fit(const Frame& frame);

  std::filesystem::path source_;
  io::Scene scene_;
  TrackerOptions options_;
  std::optional<SceneTracker> tracker_;
  io::SceneFrame latest_;
  std::vector<std::string> warnings_;
  std::map<int, bool> has_held_;
};

}  // namespace limber::apps
