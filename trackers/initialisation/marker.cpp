#include "trackers/initialisation/marker.hpp"

#include <limber/error.hpp>

#include "trackers/models/recipes.hpp"
#include "vision/image/normaliser.hpp"
#include "vision/segmentation/marking.hpp"

namespace limber::tracking {

Marker::Marker(const Frame& frame, const TrackerOptions& options, std::span<const Frame> later)
    : picture_(frame.color.clone()),
      is_box_whole_(takes_box_whole(options)),
      is_population_(is_population(options.object)) {
  if (needs_depth(options.object)) {
    Frame shown = frame;
    if (frame.color.type() == CV_16UC1 || frame.color.type() == CV_16UC3) {
      shown.color = vision::Normaliser(frame.color, frame.depth.channels() == 1 ? frame.depth : cv::Mat())
                        .in_8_bits(frame.color);
    }
    by_depth_.emplace(shown, options.object == "rope");
    vision::Observation observation;
    observation.load(shown);
    depth_m_ = observation.depth;
  } else if (frame.color.empty() || frame.color.channels() == 2) {
    throw InputError("the frame has no grey or colour picture in which to mark the object: give it one");
  } else {
    for (const Frame& other : later) {
      if (other.color.size() == picture_.size() && other.color.type() == picture_.type()) {
        later_.push_back(other.color.clone());
      }
    }
  }
}

vision::Guess Marker::object_of(const vision::Prompt& prompt) const {
  const cv::Rect whole({}, by_depth_ ? depth_m_.size() : picture_.size());
  const bool has_box = !prompt.box.empty();
  cv::Mat1b marked(whole.size(), 0);
  marked(has_box ? prompt.box : cv::Rect(prompt.on.front(), cv::Size(1, 1))) = 255;
  if (is_box_whole_ && has_box) {
    return {marked};
  }
  std::vector<cv::Mat3b> images(1, cv::Mat3b(whole.size(), cv::Vec3b()));
  if (!picture_.empty()) {
    const vision::Normaliser normaliser(picture_, marked);
    images.front() = normaliser.color(picture_, whole);
    std::ranges::transform(later_, std::back_inserter(images),
                           [&](const cv::Mat& other) { return normaliser.color(other, whole); });
  }
  std::vector<cv::Mat1b> proposals;
  if (by_depth_) {
    proposals.push_back(has_box ? by_depth_->in_box(prompt.box) : by_depth_->at_pixel(prompt.on.front()));
  }
  if (!has_box || !by_depth_) {
    proposals.push_back(has_box ? vision::object_in_box(images.front(), prompt.box)
                                : vision::object_at_pixel(images.front(), prompt.on.front()));
  }
  // Cells are marked by the dozen, and only to be learned from.
  if (is_population_ && prompt.on.size() <= 1 && prompt.off.empty()) {
    return {proposals.front()};
  }
  return vision::object_of({images.front(), std::span(images).subspan(1), depth_m_}, prompt, proposals);
}

cv::Mat1b Marker::lone_object() const {
  return by_depth_ ? by_depth_->alone() : cv::Mat1b();
}

}  // namespace limber::tracking
