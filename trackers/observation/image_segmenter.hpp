#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "trackers/observation/view.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// A curve or a closed outline, in the pixels of an observation.
struct ImageCurve {
  Eigen::Matrix2Xd line;
  double radius_px = 0;      ///< Half the width of a curve; 0 for an outline.
  std::vector<bool> seen{};  ///< For each point of a line that was found.

  /// The pixels that it covers, and those within `margin_px` of a curve, as 255.
  [[nodiscard]] cv::Mat1b drawn(cv::Size size, double margin_px = 0) const;

  /// The unit normal at a point. It points out of an outline whose shoelace area is positive.
  [[nodiscard]] Eigen::Vector2d normal_at(Eigen::Index index) const;
};

/// A curve from end to end, or an outline by the starts of its segments.
[[nodiscard]] ImageCurve image_curve_of(const View& view);

/// Tells an object from its surroundings with no depth to go by.
class ImageSegmenter {
 public:
  virtual ~ImageSegmenter() = default;

  /// Fills in `frame.object` and `frame.background`. The object is probably within `reach_px` of `expected`.
  virtual void segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) = 0;

  /// Whether it finds the object also where that is not expected, and little else.
  [[nodiscard]] virtual bool needs_no_guess() const { return false; }

  /// Takes note of the first frame, or of the one that it segmented last. It learns the object's looks only
  /// if the fit `is_sound`.
  virtual void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) = 0;

  /// Saves or resumes what it has learned. Of `frame`, only the camera is that of the latest fit.
  virtual void serialise(const Archive& archive, const vision::Observation& frame,
                         const ImageCurve& found) = 0;
};

}  // namespace limber::tracking
