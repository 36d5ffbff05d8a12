#pragma once

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Each measured point of the object draws the nearest exposed part of a surface towards it.
class DepthCue final : public Cue {
 public:
  DepthCue();
  ~DepthCue() override;

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<DepthCue>();
  }

 private:
  class ExposedSurface;

  std::unique_ptr<const ExposedSurface> surface_;
  std::vector<Eigen::Vector3d> cloud_;
};

}  // namespace limber::tracking
