#pragma once

#include <cstddef>
#include <filesystem>

#include <map>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "vision/recordings/images/tiff_file.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::io {

/// Reads a mask of the user's or of an earlier result, as it lies in the frame. Throws InputError unless it
/// has the frame's size.
[[nodiscard]] cv::Mat read_frame_mask(const std::filesystem::path& file, Frame frame);

/// The same for the mask that a run starts with. Throws InputError unless it marks a plausible number of
/// objects.
[[nodiscard]] cv::Mat read_first_mask(const std::filesystem::path& file, const Frame& first,
                                      std::string_view object);

/// `--masks`: the pages of a stack in order, or files. Each of those is for the frame that its name tells, or
/// else one for each frame in order.
class MaskFolder {
 public:
  /// `labels` are those of the first mask. With none, the masks keep their own numbers.
  MaskFolder(const std::filesystem::path& folder, const recordings::RawStream& recording,
             std::vector<int> labels, bool may_be_sparse);

  /// With the first mask's labels. Empty if the frame has none.
  [[nodiscard]] cv::Mat read(const Frame& frame);

  /// By frame. There is at least one.
  [[nodiscard]] const std::map<std::size_t, std::filesystem::path>& files() const { return files_; }

 private:
  std::map<std::size_t, std::filesystem::path> files_;
  std::vector<int> labels_;
  bool are_labelled_ = true;
  std::shared_ptr<recordings::TiffPages> stack_;
};

/// Throws InputError if the objects of one frame's mask have other labels in the next frame's.
void require_same_labels(const cv::Mat1w& before, const cv::Mat1w& next, const std::filesystem::path& file);

}  // namespace limber::io
