#pragma once

#include <limber/trackers/tracker.hpp>
#include <span>

#include "vision/segmentation/depth_marking.hpp"
#include "vision/segmentation/prompts.hpp"

namespace limber::tracking {

/// Finds in one frame the objects that prompts point at, in the way that suits the kind of object.
class Marker {
 public:
  /// In video, `later` frames show what moves as one. Throws InputError if the frame does not suit the kind
  /// of object.
  Marker(const Frame& frame, const TrackerOptions& options, std::span<const Frame> later = {});

  [[nodiscard]] vision::Guess object_of(const vision::Prompt& prompt) const;

  /// With depth, the one thing on a table. In video the mask is empty.
  [[nodiscard]] cv::Mat1b lone_object() const;

 private:
  cv::Mat picture_;
  std::vector<cv::Mat> later_;
  cv::Mat1f depth_m_;
  std::optional<vision::DepthMarking> by_depth_;
  bool is_box_whole_;
  bool is_population_;
};

}  // namespace limber::tracking
