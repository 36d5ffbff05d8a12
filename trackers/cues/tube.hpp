#pragma once

#include "trackers/cues/cue.hpp"
#include "trackers/cues/threading.hpp"
#include "vision/features/search_line.hpp"

namespace limber::tracking {

/// Whether the camera sees past the rope all round the place where it stops. Beside an
/// occluder, depth is missing and shadows are deep, and a rope may seem to stop where it does not.
[[nodiscard]] bool is_in_the_open(const vision::SearchLine& probe, double shift_px, double radius_px,
                                  const View& view);

/// The silhouette and depth of a tube: its centre line, its crest and its tips. Every piece of rope in the
/// frame draws a part of the model, so a hidden part feels no pull.
class TubeCue final : public Cue {
 public:
  /// Unless the model `is_whole`, rope that shows beyond its last vertex does not draw that on.
  explicit TubeCue(bool is_whole) : is_whole_(is_whole) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<TubeCue>(is_whole_);
  }

  /// The share of the model that lies on something thin, of what lies on the object's pixels.
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;

 private:
  bool is_whole_;
  std::vector<shapes::Rod> rods_;
  std::vector<Segment> tips_;
  std::vector<ThreadedBead> beads_;
};

}  // namespace limber::tracking
