#pragma once

#include "io/marking/mask_folder.hpp"
#include "vision/recordings/recording_source.hpp"

namespace limber::io {

/// One of the sources of a run, with the pixels to ignore put into its frames.
class CameraInput {
 public:
  /// `ignore` is a mask, a folder of them, or empty. Throws InputError if depth is wanted for `object`, and
  /// there is none.
  CameraInput(recordings::RawStream stream, const RecordingOptions& options, std::string_view object,
              const std::filesystem::path& ignore);

  [[nodiscard]] const recordings::RecordingSource& source() const { return source_; }

  std::optional<Frame> next();
  [[nodiscard]] std::vector<recordings::Instant> skim() { return source_.skim(); }

  /// For a further camera: its frame that is nearest in time to one of the first camera's, or an empty one if
  /// none is near. Times must rise from call to call.
  Frame alongside(const Frame& frame, const CameraInput& leader);

 private:
  recordings::RecordingSource source_;

  cv::Mat always_ignored_;
  std::optional<MaskFolder> ignored_by_frame_;
  std::optional<Frame> ahead_;
};

}  // namespace limber::io
