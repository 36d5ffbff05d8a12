#pragma once

#include <limber/trackers/tracker.hpp>

#include "vision/segmentation/depth_marking.hpp"

namespace limber::tracking {

/// A box around an object, or with no size a click on it.
using Mark = cv::Rect;

/// Finds in one frame the objects that marks point at, in the way that suits the kind of object. Each is 255
/// in a mask of the frame's size, which is all 0 if nothing stands out.
class Marker {
 public:
  /// Throws InputError if the frame does not suit the kind of object.
  Marker(const Frame& frame, const TrackerOptions& options);

  /// The mark lies within the frame.
  [[nodiscard]] cv::Mat1b object_of(const Mark& mark) const;

  /// With depth, the one thing on a table. In video the mask is empty.
  [[nodiscard]] cv::Mat1b lone_object() const;

 private:
  cv::Mat picture_;
  std::optional<vision::DepthMarking> by_depth_;
  bool is_box_whole_;
};

}  // namespace limber::tracking
