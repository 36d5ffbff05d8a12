#pragma once

#include <limber/vision/frame.hpp>

#include "apps/track/settings.hpp"
#include "vision/depth_marking.hpp"

namespace limber::apps {

/// A box around an object, or with no size a click on it.
using Mark = cv::Rect;

/// The part of "u,v,w,h" that is in a frame. Throws InputError if next to none is.
[[nodiscard]] cv::Rect parse_box(const std::string& text, cv::Size size);

/// Finds in one frame the objects that marks point at, in the way that suits the kind of object.
class Marker {
 public:
  Marker(const TrackSettings& settings, const Frame& frame);

  /// As 255. There may be none.
  [[nodiscard]] cv::Mat1b object_of(const Mark& mark) const;

  /// The same for the one thing on a table. Throws InputError if there is none.
  [[nodiscard]] cv::Mat1b lone_object() const;

 private:
  cv::Mat3b picture_;
  std::optional<DepthMarking> by_depth_;
  bool is_box_whole_;
};

/// As a first mask has them: one object alone is white.
[[nodiscard]] cv::Mat as_first_mask(const cv::Mat& labels);

/// The first mask from `--box` and `--click`, or from neither. Throws InputError for a mark that finds
/// nothing.
[[nodiscard]] cv::Mat marked_labels(const TrackSettings& settings, const Frame& first,
                                    const ReelSource& source);

}  // namespace limber::apps
