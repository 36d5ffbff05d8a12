#pragma once

#include "trackers/level_set/window.hpp"
#include "vision/flow/optical_flow.hpp"

namespace limber::tracking {

/// The frame that the user marked. When the object looks like that again, as a heart does in every beat, the
/// mask is carried over in one step, without the errors of all the steps between.
class Keyframe {
 public:
  Keyframe(const Window& window, const vision::FlowFeatures& features, const cv::Mat1f& depth,
           const cv::Vec2f& centre);

  /// The window in which to show `recognise` an object that is now at `centre`.
  [[nodiscard]] Window window_at(const cv::Vec2f& centre) const { return window_.moved(centre - centre_); }

  /// The mask's signed distance, carried to `looks`. Empty unless the flow between the two leaves a mismatch
  /// around the outline that is not much above `noise`.
  [[nodiscard]] cv::Mat1f recognise(const vision::FlowFeatures& features, float noise) const;

  void serialise(const Archive& archive);

 private:
  Window window_;
  vision::FlowPyramid pyramid_;
  cv::Mat1f depth_;
  cv::Vec2f centre_;
};

}  // namespace limber::tracking
