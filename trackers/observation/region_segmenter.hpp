#pragma once

#include "trackers/level_set/appearance.hpp"
#include "trackers/observation/image_segmenter.hpp"

namespace limber::tracking {

/// Finds a region by where optical flow carries its last outline, by how it moves against the background, and
/// by its looks. It is a quick cousin of the level set's evidence, with one rough flow in place of two.
class RegionSegmenter final : public ImageSegmenter {
 public:
  /// Also fills in `frame.carried`.
  void segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) override;
  void learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) override;
  void serialise(const Archive& archive, const vision::Observation& frame, const ImageCurve& found) override;

 private:
  /// The last frame and its outline, as this frame's window would have shown them.
  [[nodiscard]] std::pair<vision::FlowFeatures, ImageCurve> last_as_in(const vision::Observation& frame,
                                                                       const ImageCurve& expected) const;

  Appearance appearance_;
  vision::FlowFeatures features_;              ///< Of the latest frame.
  std::vector<vision::PixelFeatures> traits_;  ///< Likewise.
  vision::FlowFeatures last_features_;         ///< These three are of the last frame with a sound fit.
  Camera last_camera_;
  ImageCurve last_;
  int unsound_frames_ = 0;  ///< Since then, as far as it matters.
  int loose_frames_ = 0;    ///< For so many more, the outline yields easily to what the frame shows.
};

}  // namespace limber::tracking
