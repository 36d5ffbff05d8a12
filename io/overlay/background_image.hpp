#pragma once

#include <limber/trackers/result.hpp>
#include <limber/vision/frame.hpp>
#include <optional>

#include "vision/image/normaliser.hpp"

namespace limber::io {

/// The image on which an overlay is drawn: the colour image, or else depth in grey, nearer being lighter.
class BackgroundImage {
 public:
  /// A new 8-bit BGR image. The first frame fixes the range of values, so that the image does not flicker.
  [[nodiscard]] cv::Mat draw(const Frame& frame, const std::vector<Result>& objects);

 private:
  std::optional<vision::Normaliser> normaliser_;
  bool is_fitted_ = false;  ///< To the objects, which a window lacks at first.
  double nearest_ = 0;      // Both in the unit of the depth image.
  double farthest_ = 0;
};

}  // namespace limber::io
