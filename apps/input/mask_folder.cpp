#include "apps/input/mask_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limber/vision/mask_io.hpp>
#include <opencv2/core.hpp>
#include <optional>
#include <utility>

#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

/// Where the frames' own files are numbered, a mask's number is theirs, since they may count from 1.
/// Otherwise it counts frames from 0.
std::map<std::size_t, fs::path> by_frame_number(const fs::path& folder, const std::vector<std::string>& names,
                                                const std::vector<std::string>& frame_names) {
  std::map<std::size_t, std::size_t> frame_by_number;
  for (std::size_t frame = 0; frame < frame_names.size(); ++frame) {
    if (const auto number = number_in(frame_names[frame])) {
      frame_by_number[*number] = frame;
    }
  }
  const bool frames_are_numbered = !frame_names.empty() && frame_by_number.size() == frame_names.size();
  std::map<std::size_t, fs::path> files;
  for (const std::string& name : names) {
    const std::optional<std::size_t> number = number_in(name);
    if (!number || (frames_are_numbered && !frame_by_number.contains(*number))) {
      reject(folder / name, fmt::format("is named for no frame. Name each mask as its frame, such as {}.png.",
                                        frames_are_numbered ? fs::path(frame_names.back()).stem().string()
                                                            : frame_file_name(42, "")));
    }
    const std::size_t frame = frames_are_numbered ? frame_by_number[*number] : *number;
    if (!files.emplace(frame, folder / name).second) {
      reject(folder / name,
             fmt::format("is for frame {}, and so is {}. Remove one of them.", frame, files[frame].string()));
    }
  }
  return files;
}

}  // namespace

cv::Mat read_frame_mask(const fs::path& file, cv::Size size) {
  cv::Mat mask = read_mask(file);
  if (mask.size() != size) {
    reject(file, fmt::format("the mask is {}, but the frames are {}. Draw it on a frame at its full size.",
                             to_string(mask.size()), to_string(size)));
  }
  return mask;
}

MaskFolder::MaskFolder(const fs::path& folder, const Reel& recording, std::vector<int> labels,
                       bool may_be_sparse)
    : labels_(std::move(labels)) {
  const std::vector<std::string> names = list_images(folder);
  if (names.size() == recording.count) {
    for (const std::string& name : names) {
      files_.emplace(files_.size(), folder / name);
    }
  } else if (may_be_sparse && !names.empty()) {
    files_ = by_frame_number(folder, names, recording.frame_names);
  } else {
    reject(folder, fmt::format("has {} masks for {} frames. Give --masks one picture for each frame{}.",
                               names.size(), recording.count.value_or(0),
                               may_be_sparse ? " to be corrected" : ", the first included"));
  }
  // By a later frame some objects may have left or divided.
  const auto& [frame, file] = *files_.begin();
  const std::vector<int> found = mask_labels(read_mask(file));
  const bool shares_any = std::ranges::find_first_of(found, labels_) != found.end();
  are_labelled_ = frame == 0 ? found.size() > 1 && std::ranges::includes(found, labels_)
                             : found.size() > 1 || (labels_.size() > 1 && (shares_any || found.empty()));
  if (labels_.size() > 1 && !are_labelled_) {
    reject(file, fmt::format("has the labels [{}], but the first mask has [{}]. Give each object the same "
                             "label in both.",
                             fmt::join(found, ", "), fmt::join(labels_, ", ")));
  }
}

cv::Mat MaskFolder::read(std::size_t frame, cv::Size size) const {
  const auto file = files_.find(frame);
  if (file == files_.end()) {
    return {};
  }
  cv::Mat mask = read_frame_mask(file->second, size);
  if (!are_labelled_) {
    if (labels_.front() > 255) {
      mask.convertTo(mask, CV_16U);
    }
    mask.setTo(labels_.front(), mask != 0);
  }
  return mask;
}

}  // namespace limber::apps
