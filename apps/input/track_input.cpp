#include "apps/input/track_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limber/vision/mask_io.hpp>
#include <opencv2/core.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_objects = 16;

void require_size(const fs::path& file, const cv::Mat& mask, cv::Size size) {
  if (mask.size() != size) {
    reject(file, fmt::format("the mask is {}, but the frames are {}. Draw it on a frame at its full size.",
                             to_string(mask.size()), to_string(size)));
  }
}

}  // namespace

TrackInput::TrackInput(const TrackSettings& settings)
    : settings_(settings),
      recording_(open_recording(settings.source, settings.recording)),
      first_mask_(read_mask(settings.mask)),
      labels_(mask_labels(first_mask_)) {
  if (labels_.empty()) {
    reject(settings.mask,
           "the mask is empty. Paint the object white on black, as it lies in the first frame.");
  }
  if (labels_.size() > max_objects) {
    reject(settings.mask,
           fmt::format("the mask has {} labels, and the limit is {} objects. Paint each object in "
                       "one flat value on black.",
                       labels_.size(), max_objects));
  }
  if (!settings.grippers.empty()) {
    grippers_ = read_grippers(settings.grippers);
  }
  if (!settings.masks.empty()) {
    open_masks();
  }
}

std::optional<Frame> TrackInput::next() {
  std::optional<Frame> frame = recording_->next();
  if (!frame) {
    return frame;
  }
  const cv::Size size = (frame->depth.empty() ? frame->color : frame->depth).size();
  require_size(settings_.mask, first_mask_, size);
  if (!settings_.masks.empty()) {
    frame->mask = read_frame_mask(size);
  }
  if (const auto listed = grippers_.find(position_); listed != grippers_.end()) {
    frame->grippers = listed->second;
  }
  ++position_;
  return frame;
}

std::vector<std::string> TrackInput::warnings() const {
  std::vector<std::string> warnings = recording_->warnings();
  if (const auto count = frame_count(); count && grippers_.lower_bound(*count) != grippers_.end()) {
    warnings.push_back(
        fmt::format("{}: has rows up to frame {}, but the recording ends with frame {}. Check "
                    "that its frames count from 0.",
                    settings_.grippers.string(), grippers_.rbegin()->first, *count - 1));
  }
  return warnings;
}

std::vector<fs::path> TrackInput::paths() const {
  std::vector<fs::path> paths{settings_.source,          settings_.mask,  settings_.points,
                              settings_.grippers,        settings_.masks, settings_.shape,
                              settings_.recording.camera};
  std::erase(paths, fs::path());
  for (const std::string& name : mask_names_) {
    if (fs::is_symlink(settings_.masks / name)) {
      paths.push_back(settings_.masks / name);
    }
  }
  return paths;
}

void TrackInput::open_masks() {
  mask_names_ = list_images(settings_.masks);
  if (const auto count = frame_count(); mask_names_.empty() || (count && mask_names_.size() != *count)) {
    reject(settings_.masks,
           fmt::format(
               "has {} masks for {} frames. Give --masks one picture for each frame, the first included.",
               mask_names_.size(), count ? std::to_string(*count) : "the"));
  }
  const fs::path first = settings_.masks / mask_names_.front();
  const std::vector<int> labels = mask_labels(read_mask(first));
  masks_are_labelled_ = labels.size() > 1 && std::ranges::includes(labels, labels_);
  if (labels_.size() > 1 && !masks_are_labelled_) {
    reject(first,
           fmt::format("has the labels [{}], but {} has [{}]. Give each object the same label in both.",
                       fmt::join(labels, ", "), settings_.mask.string(), fmt::join(labels_, ", ")));
  }
}

cv::Mat TrackInput::read_frame_mask(cv::Size size) const {
  if (position_ >= mask_names_.size()) {
    reject(settings_.masks, fmt::format("has no mask for frame {}. Give one for each frame.", position_));
  }
  const fs::path file = settings_.masks / mask_names_[position_];
  cv::Mat mask = read_mask(file);
  require_size(file, mask, size);
  if (!masks_are_labelled_) {
    mask.setTo(labels_.front(), mask != 0);
  }
  return mask;
}

}  // namespace limber::apps
