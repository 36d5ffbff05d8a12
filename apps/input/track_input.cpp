#include "apps/input/track_input.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>
#include <utility>

#include "apps/input/marks.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

RecordingOptions recording_options(const TrackSettings& settings) {
  RecordingOptions options = settings.recording;
  options.with_depth = !is_video(settings);
  options.not_a_frame = settings.mask;
  return options;
}

cv::Mat read_first_mask(const std::filesystem::path& file, const Frame& first, bool is_video) {
  const std::size_t most_objects = is_video ? 10'000 : 16;
  cv::Mat mask = read_frame_mask(file, (first.depth.empty() ? first.color : first.depth).size());
  const std::size_t objects = mask_labels(mask).size();
  if (objects == 0) {
    reject(file, "the mask is empty. Paint the object white on black, as it lies in the first frame.");
  }
  if (objects > most_objects) {
    reject(file, fmt::format("the mask has {} labels, and the limit is {} objects. Paint each object in "
                             "one flat value on black.",
                             objects, most_objects));
  }
  return mask;
}

}  // namespace

TrackInput::TrackInput(const TrackSettings& settings)
    : settings_(settings),
      recording_(open_recording(settings.source, recording_options(settings))),
      first_(recording_->next()) {
  if (!is_video(settings) && first_.value().depth.empty()) {
    reject(settings.source,
           fmt::format("has no depth, which --object {} needs. Name a folder with depth/ and camera.yaml, or "
                       "choose a kind for video: see `limber track --help`.",
                       settings.object));
  }
  first_mask_ = settings.mask.empty() ? marked_labels(settings, first_.value())
                                      : read_first_mask(settings.mask, first_.value(), is_video(settings));
  if (!settings.grippers.empty()) {
    grippers_ = read_grippers(settings.grippers);
  }
  if (!settings.masks.empty()) {
    masks_.emplace(settings.masks, *recording_, mask_labels(first_mask_), is_video(settings));
  }
}

std::optional<Frame> TrackInput::next() {
  std::optional<Frame> frame = first_ ? std::exchange(first_, std::nullopt) : recording_->next();
  if (!frame) {
    return frame;
  }
  if (masks_) {
    frame->mask = masks_->read(position_, first_mask_.size());
  }
  if (const auto listed = grippers_.find(position_); listed != grippers_.end()) {
    frame->grippers = listed->second;
  }
  ++position_;
  return frame;
}

std::vector<std::string> TrackInput::warnings() const {
  std::vector<std::string> warnings = recording_->warnings();
  const auto warn_if_beyond = [&](const std::filesystem::path& path, std::string_view what,
                                  std::size_t last) {
    if (const auto count = frame_count(); count && last >= *count) {
      warnings.push_back(
          fmt::format("{}: has {} up to frame {}, but the recording ends with frame {}. Check "
                      "that its frames count from 0.",
                      path.string(), what, last, *count - 1));
    }
  };
  if (!grippers_.empty()) {
    warn_if_beyond(settings_.grippers, "rows", grippers_.rbegin()->first);
  }
  if (masks_) {
    warn_if_beyond(settings_.masks, "masks", masks_->files().rbegin()->first);
  }
  return warnings;
}

std::vector<std::filesystem::path> TrackInput::paths() const {
  std::vector<std::filesystem::path> paths{settings_.source,          settings_.mask,  settings_.points,
                                           settings_.grippers,        settings_.masks, settings_.shape,
                                           settings_.recording.camera};
  std::erase(paths, std::filesystem::path());
  if (masks_) {
    for (const auto& [frame, file] : masks_->files()) {
      if (std::filesystem::is_symlink(file)) {
        paths.push_back(file);
      }
    }
  }
  return paths;
}

}  // namespace limber::apps
