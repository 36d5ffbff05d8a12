#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// The object cannot be where the camera sees past it: such vertices go to the nearest place that is
/// object or hidden.
class FreeSpaceCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<FreeSpaceCue>();
  }
};

}  // namespace limber::tracking
