#pragma once

#include <filesystem>
#include <limber/vision/recording.hpp>
#include <memory>
#include <string>
#include <vector>

#include "apps/input/point_files.hpp"
#include "apps/track/settings.hpp"

namespace limber::apps {

/// The recording, with `--grippers` and `--masks` put into its frames. Those masks carry the first mask's
/// labels.
class TrackInput final : public FrameSource {
 public:
  explicit TrackInput(const TrackSettings& settings);

  std::optional<Frame> next() override;
  [[nodiscard]] std::optional<std::size_t> frame_count() const override { return recording_->frame_count(); }
  [[nodiscard]] std::vector<std::string> warnings() const override;

  /// `--mask`. It has a label, and `next` makes sure that it is the size of the frames.
  [[nodiscard]] const cv::Mat& first_mask() const { return first_mask_; }

  /// The files and folders that the run reads, and so must not replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  void open_masks();
  [[nodiscard]] cv::Mat read_frame_mask(cv::Size size) const;

  TrackSettings settings_;
  std::unique_ptr<FrameSource> recording_;
  cv::Mat first_mask_;
  std::vector<int> labels_;
  GripperTracks grippers_;
  std::vector<std::string> mask_names_;
  bool masks_are_labelled_ = false;
  std::size_t position_ = 0;
};

}  // namespace limber::apps
