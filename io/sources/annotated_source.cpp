#include "io/sources/annotated_source.hpp"

#include <fmt/core.h>

#include <limber/vision/mask_io.hpp>

#include "vision/recordings/files.hpp"

namespace limber::io {

AnnotatedSource::AnnotatedSource(std::deque<CameraInput> cameras,
                                 const std::vector<std::filesystem::path>& names)
    : cameras_(std::move(cameras)), first_(next_images().value()) {
  for (std::size_t place = 1; place < cameras_.size(); ++place) {
    const Frame& other = first_.others[place - 1];
    const recordings::RawStream& stream = cameras_[place].source().stream();
    if ((!stream.has_poses && stream.mount.matrix().isIdentity()) ||
        (!other.depth.empty() && other.pose.isApprox(first_.pose))) {
      recordings::reject(
          names[place],
          "has no pose of its own. Give --pose once for each source, or --world for bags with tf.");
    }
  }
}

void AnnotatedSource::start(Frame first, cv::Mat mask, Annotations annotations) {
  first_ = std::move(first);
  first_mask_ = std::move(mask);
  annotations_ = std::move(annotations);
  const std::vector<int> labels = annotations_.is_population ? std::vector<int>() : mask_labels(first_mask_);
  only_label_ = labels.size() == 1 ? labels.front() : 0;
  if (annotations_.is_camera) {
    index_zero_ = first_.index;
    time_zero_s_ = first_.time_s;
  }
  if (!annotations_.grippers.empty()) {
    grippers_.emplace(annotations_.grippers, Logged::grippers, logged_source(source(), first_));
  }
  if (!annotations_.masks.empty()) {
    masks_.emplace(annotations_.masks, source().stream(), labels, annotations_.may_masks_be_sparse);
  }
  if (!annotations_.corrections.empty()) {
    corrections_.emplace(annotations_.corrections, source().stream(), labels, true);
  }
  annotate(first_);
}

std::optional<Frame> AnnotatedSource::next_images() {
  std::optional<Frame> frame = cameras_.front().next();
  for (std::size_t place = 1; frame && place < cameras_.size(); ++place) {
    frame->others.push_back(cameras_[place].alongside(*frame, cameras_.front()));
  }
  return frame;
}

void AnnotatedSource::annotate(Frame& frame) {
  frame.index -= index_zero_;
  last_frame_ = frame.index;
  frame.time_s -= time_zero_s_;
  if (masks_) {
    frame.mask = masks_->read(frame);
    if (frame.mask.empty() && annotations_.is_population) {
      recordings::reject(
          annotations_.masks,
          fmt::format(
              "has no mask for frame {}. Give one for every frame, or give corrections as --corrections.",
              frame.index));
    }
    if (!last_mask_.empty() && !frame.mask.empty()) {
      require_same_labels(last_mask_, frame.mask, masks_->files().at(frame.index));
    }
    last_mask_ =
        annotations_.is_population || only_label_ != 0 || !frame.depth.empty() ? cv::Mat() : frame.mask;
  } else if (!frame.mask.empty() && only_label_ != 0) {
    const cv::Mat shown = frame.mask != 0;
    frame.mask = cv::Mat::zeros(shown.size(), first_mask_.type());
    frame.mask.setTo(only_label_, shown);
  }
  if (corrections_) {
    frame.correction = corrections_->read(frame);
  }
  if (grippers_) {
    frame.grippers = grippers_->grippers_at({frame.index, frame.time_s, source().latest().clock_s});
  }
}

std::optional<Frame> AnnotatedSource::next() {
  std::optional<Frame> frame = next_images();
  has_ended_ = !frame;
  if (frame) {
    annotate(*frame);
  }
  return frame;
}

std::vector<std::string> AnnotatedSource::warnings() const {
  std::vector<std::string> warnings;
  for (const CameraInput& camera : cameras_) {
    std::ranges::copy(camera.source().warnings(), std::back_inserter(warnings));
  }
  const auto warn_if_beyond = [&](const std::filesystem::path& path, std::string_view what,
                                  std::size_t last) {
    if (has_ended_ && !annotations_.has_end && last > last_frame_) {
      warnings.push_back(
          fmt::format("{}: has {} up to frame {}, but the recording ends with frame {}. Check "
                      "that its frames count from 0.",
                      path.string(), what, last, last_frame_));
    }
  };
  if (grippers_) {
    std::ranges::copy(grippers_->warnings(), std::back_inserter(warnings));
    warn_if_beyond(annotations_.grippers, "rows", grippers_->last_frame().value_or(0));
  }
  if (corrections_) {
    warn_if_beyond(annotations_.corrections, "corrections", corrections_->files().rbegin()->first);
  }
  if (masks_) {
    warn_if_beyond(annotations_.masks, "masks", masks_->files().rbegin()->first);
  }
  return warnings;
}

std::vector<std::string> AnnotatedSource::idle_grippers(const std::map<int, bool>& has_held) const {
  std::vector<std::string> warnings;
  for (int id = 0; grippers_ && id < std::ssize(grippers_->names().all()); ++id) {
    if (const auto known = has_held.find(id); known == has_held.end() || !known->second) {
      warnings.push_back(fmt::format("{}: {}", annotations_.grippers.string(),
                                     never_took_hold(grippers_->names().all()[id])));
    }
  }
  for (const auto& [id, has] : has_held) {
    if (!grippers_ && !has) {
      warnings.push_back(fmt::format(
          "--gripper-frame number {} never took hold. Name the frame between its fingers.", id + 1));
    }
  }
  return warnings;
}

std::vector<std::filesystem::path> AnnotatedSource::linked_masks() const {
  std::vector<std::filesystem::path> paths;
  for (const std::optional<MaskFolder>* const masks : {&masks_, &corrections_}) {
    for (const auto& [frame, file] :
         *masks ? (*masks)->files() : std::map<std::size_t, std::filesystem::path>()) {
      if (std::filesystem::is_symlink(file)) {
        paths.push_back(file);
      }
    }
  }
  return paths;
}

}  // namespace limber::io
