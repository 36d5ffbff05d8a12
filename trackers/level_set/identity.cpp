#include "trackers/level_set/identity.hpp"

#include "core/archive.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {

void Identity::marked(const VideoFrame& video_frame, const Mask& mask) {
  template_detector_.remember(video_frame.normaliser, video_frame.image, mask.pixels, mask.box);
  age_ = 0;
}

void Identity::examine(const VideoFrame& video_frame, const Detection& detection) {
  likeness_ = detection.area_px > 0 ? likeness_at(video_frame, detection.centre) : 0;
  palette_ = detection.likeness;
  centre_ = detection.centre;
  radius_px_ = std::sqrt(detection.area_px) / 2;
}

// The pattern fails when the pose changes fast, and the colours in new light, but seldom both.
bool Identity::is_strange() const {
  return likeness_ < 0.3 * usual_likeness_ && palette_ < 0.7;
}

bool Identity::is_familiar() const {
  return likeness_ > 0.7 * usual_likeness_ || palette_ > 0.78;
}

double Identity::cost() const {
  // A margin is then a likeness that is half as great again.
  return -0.4 * std::log(likeness_ + 0.01);
}

bool Identity::is_doubtful(bool is_missed) {
  constexpr int frames_between_sweeps = 3;
  doubtful_frames_ = is_missed || likeness_ < 0.55 * usual_likeness_ ? doubtful_frames_ + 1 : 0;
  return doubtful_frames_ % frames_between_sweeps == 1;
}

std::pair<Mask, float> Identity::sweep(const VideoFrame& video_frame, bool is_missed) const {
  const std::optional<vision::TemplateDetector::Place> place =
      template_detector_.find(video_frame.normaliser, video_frame.image);
  if (!place || place->likeness < std::max(0.3, 0.6 * usual_likeness_) ||
      (!is_missed && is_familiar() && cv::norm(place->centre - centre_) < radius_px_)) {
    return {};
  }
  const cv::Rect frame({}, video_frame.image.size());
  const cv::Mat1b pixels = template_detector_.mask_at(*place, frame) > 127;
  const cv::Rect box = cv::boundingRect(pixels);
  return {{frame.size(), box, pixels(box)}, box.empty() ? 0 : place->likeness};
}

void Identity::learn(const VideoFrame& video_frame, const Presence& presence, const Mask& mask) {
  constexpr int frames_between_checks = 3;
  constexpr int patience_frames = 16;
  constexpr float rate = 0.1F;
  constexpr float least_share = 0.8F;
  if (presence.assessment().status != Status::tracked || presence.share() < least_share) {
    return;
  }
  if (is_familiar()) {
    usual_likeness_ += rate * (likeness_ - usual_likeness_);
  }
  if (++age_ >= (is_familiar() ? frames_between_checks : patience_frames)) {
    if (!mask.box.empty() && cv::countNonZero(mask.pixels) > 0) {
      marked(video_frame, mask);
    }
  }
}

void Identity::serialise(const Archive& archive) {
  template_detector_.serialise(archive);
  archive.hint("usual_likeness", usual_likeness_);
  archive.hint("age", age_);
  archive.hint("doubtful_frames", doubtful_frames_);
}

}  // namespace limber::tracking
