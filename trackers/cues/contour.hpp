#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Draws places all along a polygon to the nearest step from object to background, and there to the edge in
/// the image. Where the object ends at something that covers it, the outline is only drawn outwards.
class ContourCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;

  /// How much of the outline that is in the open lies on a border of the region.
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;
};

}  // namespace limber::tracking
