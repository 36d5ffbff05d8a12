#pragma once

#include <limber/io/network.hpp>

#include "io/results/scene.hpp"
#include "io/sources/annotated_source.hpp"

namespace limber::io {

/// A SceneTracker with all that the outputs need of its frames. Adds the names of files to its errors.
class TrackingSession {
 public:
  /// `points` is a table, or empty. `started_with` tells the user what an error at the start may be due to.
  TrackingSession(const AnnotatedSource& input, std::filesystem::path source, Scene scene,
                  TrackerOptions options, const std::filesystem::path& points, std::string_view started_with);

  void track(Frame frame, std::optional<std::chrono::steady_clock::time_point> arrival,
             KeyFrames* key_frames = nullptr);

  /// Replaces the latest results by those of the same frame with this mask.
  void correct(const cv::Mat& labels);

  /// The same with new models. Points that were given lie on the old ones, so those are then corrected
  /// instead. Throws InputError, and changes nothing, if the mask fits no model.
  void restart(const cv::Mat& labels);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const TrackerOptions& options() const { return options_; }
  [[nodiscard]] const SceneTracker& tracker() const { return *tracker_; }
  [[nodiscard]] const SceneFrame& latest() const { return latest_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// A warning if an edit names a label beyond all so far.
  [[nodiscard]] std::vector<std::string> idle_edits() const;

  /// By id, whether each gripper so far has come near enough to take hold.
  [[nodiscard]] const std::map<int, bool>& has_held() const { return has_held_; }

 private:
  void check_positions(const std::filesystem::path& file);
  void note_grasps();

  void fit(const Frame& frame);

  std::filesystem::path source_;
  Scene scene_;
  TrackerOptions options_;
  std::optional<SceneTracker> tracker_;
  SceneFrame latest_;
  std::vector<std::string> warnings_;
  std::map<int, bool> has_held_;
  int last_label_ = 0;
};

}  // namespace limber::io
