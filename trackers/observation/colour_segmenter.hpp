#pragma once

#include "trackers/observation/image_segmenter.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::tracking {

/// Finds an object by its colours, for a model that knows its shape well. Whatever else shows well inside the
/// expected outline, and is rare around it, covers the object.
class ColourSegmenter final : public ImageSegmenter {
 public:
  void segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) override;
  void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) override;
  void serialise(const Archive& archive, const vision::Observation& frame, const ImageCurve& found) override;

 private:
  static constexpr int rough_bins = 512;

  void mark_cover(vision::Observation& frame, const ImageCurve& expected) const;

  vision::ColourBins bins_;
  vision::ColourHistogram object_colours_;
  vision::ColourHistogram other_colours_;
  cv::Mat1b likelihoods_;  ///< For each colour, as `Observation::object`.
  /// The share of the surroundings that has each rough colour.
  Eigen::ArrayXd usual_shares_ = Eigen::ArrayXd::Zero(rough_bins);
  int frames_learned_ = 0;
};

}  // namespace limber::tracking
