#include "apps/input/track_input.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>

#include "apps/input/marks.hpp"
#include "apps/window/viewer.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/layout.hpp"

namespace limber::apps {
namespace {

cv::Mat read_first_mask(const std::filesystem::path& file, const Frame& first, bool is_video) {
  const std::size_t most_objects = is_video ? 10'000 : 16;
  cv::Mat mask = read_frame_mask(file, first.size());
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

TrackInput::TrackInput(const TrackSettings& settings) : settings_(settings) {
  for (std::size_t place = 0; place < settings.input.sources.size(); ++place) {
    cameras_.emplace_back(settings, place);
  }
  first_ = next_images().value();
  for (std::size_t place = 1; place < cameras_.size(); ++place) {
    const Frame& other = first_.others[place - 1];
    const Reel& reel = cameras_[place].source().reel();
    if ((!reel.pose && reel.mount.matrix().isIdentity()) ||
        (!other.depth.empty() && other.pose.isApprox(first_.pose))) {
      reject(settings.input.sources[place],
             "has no pose of its own. Give --pose once for each source, or --world for bags with tf.");
    }
  }
}

void TrackInput::mark(Viewer* viewer) {
  const std::vector<std::string>& names = source().reel().frame_names;
  std::filesystem::path file = settings_.mask;
  if (!is_marked(settings_) && !names.empty()) {
    file = davis_annotation(names[first_.index]).value_or("");
  }
  if (settings_.select) {
    const auto newer = [&] { return next_images(); };
    first_mask_ = viewer->select(first_, settings_.input.is_camera() ? std::function(newer) : nullptr);
  } else if (file.empty()) {
    first_mask_ = marked_labels(settings_, first_, source());
  } else {
    first_mask_ = source().in_frames(read_first_mask(file, first_, is_video(settings_)));
  }
  doubts_ = doubts_about_marks(settings_, first_mask_);
  if (settings_.input.is_camera()) {
    index_zero_ = first_.index;
    time_zero_s_ = first_.time_s;
  }
  if (!settings_.grippers.empty()) {
    grippers_ = read_grippers(settings_.grippers, first_.pose);
  }
  if (!settings_.masks.empty()) {
    const bool is_stretch = !(settings_.input.start + settings_.input.end).empty();
    masks_.emplace(settings_.masks, source().reel(), mask_labels(first_mask_),
                   is_video(settings_) || is_stretch || names.empty());
  }
  annotate(first_);
}

void TrackInput::start_recording() {
  if (!settings_.record.empty()) {
    recorder_.emplace(settings_.record, first_, first_mask_);
  }
}

void TrackInput::finish_recording() {
  if (recorder_) {
    recorder_->flush();
  }
}

std::optional<Frame> TrackInput::next_images() {
  std::optional<Frame> frame = cameras_.front().next();
  for (std::size_t place = 1; frame && place < cameras_.size(); ++place) {
    frame->others.push_back(cameras_[place].alongside(*frame, cameras_.front()));
  }
  return frame;
}

void TrackInput::annotate(Frame& frame) const {
  frame.index -= index_zero_;
  frame.time_s -= time_zero_s_;
  if (const cv::Mat mask = masks_ ? masks_->read(frame.index, frame.size()) : cv::Mat(); !mask.empty()) {
    frame.mask = source().in_frames(mask);
  }
  if (const auto listed = grippers_.find(frame.index); listed != grippers_.end()) {
    frame.grippers = listed->second;
  }
}

std::optional<Frame> TrackInput::next() {
  std::optional<Frame> frame = next_images();
  if (frame) {
    annotate(*frame);
    if (recorder_) {
      recorder_->add(*frame);
    }
  }
  return frame;
}

std::vector<std::string> TrackInput::warnings() const {
  std::vector<std::string> warnings = doubts_;
  for (const CameraInput& camera : cameras_) {
    std::ranges::copy(camera.source().warnings(), std::back_inserter(warnings));
  }
  const auto warn_if_beyond = [&](const std::filesystem::path& path, std::string_view what,
                                  std::size_t last) {
    if (const auto count = frame_count();
        count && settings_.input.end.empty() && last >= first_.index + *count) {
      warnings.push_back(
          fmt::format("{}: has {} up to frame {}, but the recording ends with frame {}. Check "
                      "that its frames count from 0.",
                      path.string(), what, last, first_.index + *count - 1));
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
  std::vector<std::filesystem::path> paths = settings_.input.paths();
  paths.insert(paths.end(), {settings_.mask, settings_.points, settings_.grippers, settings_.masks,
                             settings_.shape, settings_.material, settings_.settings_file, settings_.record});
  paths.insert(paths.end(), settings_.ignore.begin(), settings_.ignore.end());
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
