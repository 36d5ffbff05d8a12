#pragma once

#include <limber/trackers/tracker.hpp>

#include "apps/track/scene.hpp"
#include "apps/track/settings.hpp"

namespace limber::apps {

/// A SceneTracker made from the command line. Adds file and flag names to its errors.
class Session {
 public:
  Session(const Frame& first, const cv::Mat& labels, const TrackSettings& settings);

  void track(const Frame& frame);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const TrackerOptions& options() const { return options_; }
  [[nodiscard]] const SceneFrame& latest() const { return latest_; }

 private:
  void read_points(const std::filesystem::path& file, cv::Size size);

  std::filesystem::path source_;
  Scene scene_;
  TrackerOptions options_;
  std::optional<SceneTracker> tracker_;
  SceneFrame latest_;
};

}  // namespace limber::apps
