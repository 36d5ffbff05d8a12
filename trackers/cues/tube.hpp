#pragma once

#include "trackers/cues/cue.hpp"
#include "vision/beads.hpp"

namespace limber {

/// The silhouette and depth of a tube: its centre line, its crest and its tips. Every piece of rope in the
/// frame draws the nearest part of the model, so a hidden part feels no pull.
class TubeCue final : public Cue {
 public:
  void start(const View& view) override;
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;

 private:
  Beads found_;
  double radius_px_ = 0;
};

}  // namespace limber
