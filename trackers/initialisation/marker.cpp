#include "trackers/initialisation/marker.hpp"

#include <limber/error.hpp>

#include "trackers/models/recipes.hpp"
#include "vision/image/normaliser.hpp"
#include "vision/segmentation/marking.hpp"

namespace limber::tracking {

Marker::Marker(const Frame& frame, const TrackerOptions& options) : is_box_whole_(takes_box_whole(options)) {
  if (needs_depth(options.object)) {
    Frame shown = frame;
    if (frame.color.type() == CV_16UC1 || frame.color.type() == CV_16UC3) {
      shown.color = vision::Normaliser(frame.color, frame.depth.channels() == 1 ? frame.depth : cv::Mat())
                        .in_8_bits(frame.color);
    }
    by_depth_.emplace(shown, options.object == "rope");
  } else if (frame.color.empty() || frame.color.channels() == 2) {
    throw InputError("the frame has no grey or colour picture in which to mark the object: give it one");
  } else {
    picture_ = frame.color.clone();
  }
}

cv::Mat1b Marker::object_of(const Mark& mark) const {
  if (by_depth_) {
    return mark.empty() ? by_depth_->at_pixel(mark.tl()) : by_depth_->in_box(mark);
  }
  cv::Mat1b box(picture_.size(), 0);
  box(mark.empty() ? cv::Rect(mark.tl(), cv::Size(1, 1)) : mark) = 255;
  if (is_box_whole_ && !mark.empty()) {
    return box;
  }
  const cv::Mat3b image = vision::Normaliser(picture_, box).color(picture_, {{}, picture_.size()});
  return mark.empty() ? vision::object_at_pixel(image, mark.tl()) : vision::object_in_box(image, mark);
}

cv::Mat1b Marker::lone_object() const {
  return by_depth_ ? by_depth_->alone() : cv::Mat1b();
}

}  // namespace limber::tracking
