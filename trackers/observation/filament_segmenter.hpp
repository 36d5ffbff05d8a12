#pragma once

#include "trackers/observation/image_segmenter.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::tracking {

/// Finds a thin object by its colour and by its contrast with what lies on both sides of it, which uneven
/// light leaves alone. Only what looks like the ground beside the object counts as background; the rest may
/// cover it.
class FilamentSegmenter final : public ImageSegmenter {
 public:
  void segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) override;
  [[nodiscard]] bool needs_no_guess() const override { return true; }
  void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) override;
  void serialise(const Archive& archive, const vision::Observation& frame, const ImageCurve& found) override;

 private:
  void measure_contrast(const vision::Observation& frame, double radius_px);
  void discount_new_ground(vision::Observation& frame, const ImageCurve& expected) const;
  void note_flanks(const vision::Observation& frame, const ImageCurve& found);
  void count_along(const vision::Observation& frame, const ImageCurve& found);
  void count_around(const vision::Observation& frame, const ImageCurve& found);
  void update_odds();
  [[nodiscard]] bool is_marked_in_new_colours(const vision::Observation& frame) const;

  vision::ColourBins bins_;
  vision::ColourHistogram object_colours_;
  vision::ColourHistogram other_colours_;
  vision::ColourHistogram ground_colours_;
  cv::Mat1f object_contrasts_ = cv::Mat1f::zeros(1, 256);
  cv::Mat1f other_contrasts_ = cv::Mat1f::zeros(1, 256);

  cv::Mat1f odds_by_colour_;
  cv::Mat1f odds_by_contrast_;
  cv::Mat1b is_ground_;                           ///< For each colour.
  cv::Mat1b contrast_;                            ///< Of each pixel of the latest frame; 128 is none.
  std::vector<std::array<cv::Vec3s, 2>> flanks_;  ///< The colours beside each point, when last seen.
  int frames_learned_ = 0;
};

}  // namespace limber::tracking
