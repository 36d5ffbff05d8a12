#pragma once

#include <cstddef>
#include <filesystem>

#include <map>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "vision/recordings/reel.hpp"

namespace limber::apps {

/// Reads a mask. Throws InputError unless it has the size of the frames.
[[nodiscard]] cv::Mat read_frame_mask(const std::filesystem::path& file, cv::Size size);

/// `--masks`: one for each frame in order, or where they may be sparse also for some frames only, by their
/// names.
class MaskFolder {
 public:
  /// `labels` are those of the first mask.
  MaskFolder(const std::filesystem::path& folder, const Reel& recording, std::vector<int> labels,
             bool may_be_sparse);

  /// With the first mask's labels. Empty if the frame has none.
  [[nodiscard]] cv::Mat read(std::size_t frame, cv::Size size) const;

  /// By frame. There is at least one.
  [[nodiscard]] const std::map<std::size_t, std::filesystem::path>& files() const { return files_; }

 private:
  std::map<std::size_t, std::filesystem::path> files_;
  std::vector<int> labels_;
  bool are_labelled_ = false;
};

}  // namespace limber::apps
