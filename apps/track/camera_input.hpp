#pragma once

#include "apps/track/settings.hpp"
#include "io/marking/mask_folder.hpp"

namespace limber::apps {

/// One of the sources of a run, with `--ignore` put into its frames.
class CameraInput {
 public:
  CameraInput(const TrackSettings& settings, std::size_t place);

  [[nodiscard]] const recordings::RecordingSource& source() const { return source_; }

  std::optional<Frame> next();
  [[nodiscard]] std::vector<recordings::Instant> skim() { return source_.skim(); }

  /// For a further camera: its frame that is nearest in time to one of the first camera's, or an empty one if
  /// none is near. Times must rise from call to call.
  Frame alongside(const Frame& frame, const CameraInput& leader);

 private:
  CameraInput(const TrackSettings& settings, std::size_t place, const RecordingOptions& options);

  recordings::RecordingSource source_;

  cv::Mat always_ignored_;
  std::optional<io::MaskFolder> ignored_by_frame_;
  std::optional<Frame> ahead_;
};

}  // namespace limber::apps
