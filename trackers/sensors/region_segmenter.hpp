#pragma once

#include "trackers/level_set/appearance.hpp"
#include "trackers/sensors/picture_segmenter.hpp"

namespace limber {

/// Finds a region by where optical flow carries its last outline, by how it moves against the background, and
/// by its looks. It is a quick cousin of the level set's evidence, with one rough flow in place of two.
class RegionSegmenter final : public PictureSegmenter {
 public:
  /// Also fills in `frame.carried`.
  void segment(Observation& frame, const Sketch& expected, double reach_px) override;
  void learn(const Observation& frame, const Sketch& found, bool is_sound) override;
  void keep(const Archive& archive, const Observation& frame, const Sketch& found) override;

 private:
  /// The last frame and its outline, as this frame's window would have shown them.
  [[nodiscard]] std::pair<Looks, Sketch> last_as_in(const Observation& frame, const Sketch& expected) const;

  Appearance appearance_;
  Looks looks_;                 ///< Of the latest frame.
  std::vector<Traits> traits_;  ///< Likewise.
  Looks last_looks_;            ///< These three are of the last frame with a sound fit.
  Camera last_camera_;
  Sketch last_;
  int unsound_frames_ = 0;  ///< Since then, as far as it matters.
  int loose_frames_ = 0;    ///< For so many more, the outline yields easily to what the frame shows.
};

}  // namespace limber
