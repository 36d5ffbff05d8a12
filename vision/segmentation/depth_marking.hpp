#pragma once

#include "vision/observation.hpp"

namespace limber::vision {

/// Guesses from colour and depth which object a person means. Each guess is 255 in a mask of the frame's
/// size, and all 0 if nothing stands out.
class DepthMarking {
 public:
  /// What `is_thin` keeps its loops open and its small pieces. Throws InputError if the frame is unusable.
  DepthMarking(const Frame& frame, bool is_thin);

  /// What lies in `box`, and is unlike all that is around it.
  [[nodiscard]] cv::Mat1b in_box(const cv::Rect& box) const;

  /// The same, for all that hangs together with the pixel.
  [[nodiscard]] cv::Mat1b at_pixel(cv::Point pixel) const;

  /// The one thing on a table that is otherwise nearly bare.
  [[nodiscard]] cv::Mat1b alone() const;

 private:
  [[nodiscard]] cv::Mat1b unexplained(const cv::Mat1b& open, const cv::Rect& window,
                                      const cv::Mat1b& seed) const;
  [[nodiscard]] cv::Mat1i things_in(const cv::Mat1b& found) const;
  [[nodiscard]] cv::Mat1b refined(const cv::Mat1b& thing, cv::Point within) const;
  [[nodiscard]] cv::Mat1b reaching_down(const cv::Mat1b& found, const cv::Mat1b& open) const;
  [[nodiscard]] cv::Mat1b all_but_rim() const;

  Observation frame_;
  bool is_thin_;
  cv::Mat1i colours_;    ///< The bin of each pixel's colour,
  cv::Mat1i depths_;     ///< and of its depth.
  cv::Mat1f heights_m_;  ///< Above the largest plane; 0 where that or the depth is not known.
};

}  // namespace limber::vision
