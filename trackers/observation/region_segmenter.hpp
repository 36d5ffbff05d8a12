#pragma once

#include "trackers/level_set/appearance.hpp"
#include "trackers/level_set/history.hpp"
#include "trackers/observation/image_segmenter.hpp"

namespace limber::tracking {

/// Finds a region by the level set's evidence, in coarser cells: where optical flow carries it, how it moves
/// against the background, and its appearance.
class RegionSegmenter final : public ImageSegmenter {
 public:
  /// Also fills in `frame.carried`.
  void segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) override;
  void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) override;
  void serialise(const Archive& archive, const vision::Observation& frame, const ImageCurve& found) override;

 private:
  struct Past {
    vision::FlowFeatures features;
    ImageCurve outline;
    History history;
  };

  /// The last sound frame, as this frame's window would have shown it.
  [[nodiscard]] Past last_as_in(const vision::Observation& frame, const ImageCurve& expected) const;

  Appearance appearance_;
  Past last_;
  Camera last_camera_;
  int unsound_frames_ = 0;  ///< Since then, as far as it matters.

  // Of the latest frame.
  vision::FlowFeatures features_;
  std::vector<vision::PixelFeatures> traits_;
  History history_;
  cv::Mat1f level_;  ///< The log odds that a cell is on the object.
};

}  // namespace limber::tracking
