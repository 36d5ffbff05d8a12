#include "apps/track/track_input.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>

#include "apps/track/marks.hpp"
#include "apps/window/viewer.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"

namespace limber::apps {
namespace {

/// Only a speckled surface commonly fills the view.
void require_a_background(const cv::Mat& mask, const std::filesystem::path& file) {
  const cv::Rect inner(1, 1, std::max(mask.cols - 2, 0), std::max(mask.rows - 2, 0));
  const int unmarked = static_cast<int>(mask.total()) - cv::countNonZero(mask);
  if (mask_labels(mask).size() == 1 && unmarked == inner.area() - cv::countNonZero(mask(inner))) {
    recordings::reject(
        file,
        "marks the whole border of the frame, as a mask does that is black on white. Paint the object "
        "white on black.");
  }
}

cv::Mat read_first_mask(const std::filesystem::path& file, const Frame& first, bool is_video) {
  const std::size_t most_objects = is_video ? 10'000 : 16;
  cv::Mat mask = io::read_frame_mask(file, first);
  const std::size_t objects = mask_labels(mask).size();
  if (objects == 0) {
    recordings::reject(file,
                       "the mask is empty. Paint the object white on black, as it lies in the first frame.");
  }
  if (objects > most_objects) {
    recordings::reject(
        file, fmt::format("the mask has {} labels, and the limit is {} objects. Paint each object in "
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
    const recordings::RawStream& stream = cameras_[place].source().stream();
    if ((!stream.has_poses && stream.mount.matrix().isIdentity()) ||
        (!other.depth.empty() && other.pose.isApprox(first_.pose))) {
      recordings::reject(
          settings.input.sources[place],
          "has no pose of its own. Give --pose once for each source, or --world for bags with tf.");
    }
  }
}

void TrackInput::mark(Viewer* viewer) {
  const auto& names = source().stream().frame_files;
  std::filesystem::path file = settings_.mask;
  if (!is_marked(settings_) && !names.empty()) {
    file = recordings::davis_annotation(names.at(first_.index)).value_or("");
  }
  if (settings_.select) {
    const auto newer = [&] { return next_images(); };
    first_mask_ = viewer->select(first_, settings_.input.is_camera() ? std::function(newer) : nullptr);
  } else if (file.empty()) {
    first_mask_ = marked_labels(settings_, first_);
  } else {
    first_mask_ = read_first_mask(file, first_, is_video(settings_));
    if (settings_.object != "patch") {
      require_a_background(first_mask_, file);
    }
  }
  doubts_ = doubts_about_marks(settings_, first_);
  if (settings_.input.is_camera()) {
    index_zero_ = first_.index;
    time_zero_s_ = first_.time_s;
  }
  if (!settings_.grippers.empty()) {
    grippers_.emplace(settings_.grippers, io::Logged::grippers, as_logged());
  }
  if (!settings_.masks.empty()) {
    const bool is_stretch = !(settings_.input.start + settings_.input.end).empty();
    masks_.emplace(settings_.masks, source().stream(), mask_labels(first_mask_),
                   is_video(settings_) || is_stretch || names.empty());
  }
  annotate(first_);
}

io::LoggedSource TrackInput::as_logged() const {
  return io::logged_source(source(), first_);
}

void TrackInput::start_recording() {
  if (!settings_.record.empty()) {
    recorder_.emplace(settings_.record, first_, first_mask_,
                      time_source() == recordings::time_sources::assumed);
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

void TrackInput::annotate(Frame& frame) {
  frame.index -= index_zero_;
  last_frame_ = frame.index;
  frame.time_s -= time_zero_s_;
  if (masks_) {
    frame.mask = masks_->read(frame);
  }
  if (grippers_) {
    frame.grippers = grippers_->grippers_at({frame.index, frame.time_s, source().latest().clock_s});
  }
}

std::optional<Frame> TrackInput::next() {
  std::optional<Frame> frame = next_images();
  has_ended_ = !frame;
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
    if (has_ended_ && settings_.input.end.empty() && last > last_frame_) {
      warnings.push_back(
          fmt::format("{}: has {} up to frame {}, but the recording ends with frame {}. Check "
                      "that its frames count from 0.",
                      path.string(), what, last, last_frame_));
    }
  };
  if (grippers_) {
    std::ranges::copy(grippers_->warnings(), std::back_inserter(warnings));
    warn_if_beyond(settings_.grippers, "rows", grippers_->last_frame().value_or(0));
  }
  if (masks_) {
    warn_if_beyond(settings_.masks, "masks", masks_->files().rbegin()->first);
  }
  return warnings;
}

std::vector<std::string> TrackInput::idle_grippers(const std::map<int, bool>& has_held) const {
  std::vector<std::string> warnings;
  for (int id = 0; grippers_ && id < std::ssize(grippers_->names().all()); ++id) {
    if (const auto known = has_held.find(id); known == has_held.end() || !known->second) {
      warnings.push_back(fmt::format("{}: {}", settings_.grippers.string(),
                                     io::never_took_hold(grippers_->names().all()[id])));
    }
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
