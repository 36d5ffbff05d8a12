#pragma once

#include <filesystem>
#include <limber/vision/recording.hpp>
#include <memory>
#include <string>
#include <vector>

#include "apps/input/mask_folder.hpp"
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
  [[nodiscard]] double fps() const override { return recording_->fps(); }
  [[nodiscard]] std::vector<std::string> warnings() const override;

  /// `--mask` or what stands in for it. It has a label, and the size of the frames.
  [[nodiscard]] const cv::Mat& first_mask() const { return first_mask_; }

  /// The files and folders that the run reads, and so must not replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  TrackSettings settings_;
  std::unique_ptr<FrameSource> recording_;
  std::optional<Frame> first_;
  cv::Mat first_mask_;
  GripperTracks grippers_;
  std::optional<MaskFolder> masks_;
  std::size_t position_ = 0;
};

}  // namespace limber::apps
