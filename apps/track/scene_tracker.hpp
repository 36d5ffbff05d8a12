#pragma once

#include <limber/trackers/tracker.hpp>
#include <vector>

#include "apps/track/scene.hpp"
#include "apps/track/settings.hpp"

namespace limber::apps {

/// One Tracker for each label of the first mask. Adds file and flag names to their errors.
class Session {
 public:
  Session(const Frame& first, const cv::Mat& labels, const TrackSettings& settings);

  void track(const Frame& frame);

  [[nodiscard]] const std::vector<SceneObject>& objects() const { return objects_; }
  [[nodiscard]] const SceneFrame& latest() const { return latest_; }

 private:
  std::filesystem::path source_;
  std::vector<SceneObject> objects_;
  std::vector<Tracker> trackers_;
  SceneFrame latest_;
};

}  // namespace limber::apps
