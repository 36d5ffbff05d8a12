#include "trackers/marker.hpp"

#include <limber/error.hpp>

#include "trackers/recipes.hpp"
#include "vision/marking.hpp"
#include "vision/picture.hpp"

namespace limber {

Marker::Marker(const Frame& frame, const TrackerOptions& options) : is_box_whole_(takes_box_whole(options)) {
  if (needs_depth(options.object)) {
    by_depth_.emplace(frame, options.object == "rope");
  } else if (frame.color.empty() || frame.color.channels() == 2) {
    throw InputError("the frame has no grey or colour picture in which to mark the object: give it one");
  } else {
    picture_ = Picture(frame.color).color(frame.color, {{}, frame.color.size()});
  }
}

cv::Mat1b Marker::object_of(const Mark& mark) const {
  if (by_depth_) {
    return mark.empty() ? by_depth_->at_pixel(mark.tl()) : by_depth_->in_box(mark);
  }
  if (mark.empty() || !is_box_whole_) {
    return mark.empty() ? object_at_pixel(picture_, mark.tl()) : object_in_box(picture_, mark);
  }
  cv::Mat1b whole(picture_.size(), 0);
  whole(mark) = 255;
  return whole;
}

cv::Mat1b Marker::lone_object() const {
  return by_depth_ ? by_depth_->alone() : cv::Mat1b();
}

}  // namespace limber
