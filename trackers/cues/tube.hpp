#pragma once

#include "trackers/cues/cue.hpp"
#include "trackers/cues/threading.hpp"

namespace limber::tracking {

/// The silhouette and depth of a tube: its centre line, its crest and its tips. Every piece of rope in the
/// frame draws a part of the model, so a hidden part feels no pull.
class TubeCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<TubeCue>();
  }

  /// The share of the model that lies on something thin, of what lies on the object's pixels.
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;

 private:
  std::vector<shapes::Rod> rods_;
  std::vector<Segment> tips_;
  std::vector<ThreadedBead> beads_;
};

}  // namespace limber::tracking
