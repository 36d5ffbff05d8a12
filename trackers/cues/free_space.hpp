#pragma once

#include <functional>

#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// The shortest way from a pixel to open ones.
[[nodiscard]] std::optional<Eigen::Vector2d> way_out(const Eigen::Vector2d& pixel, double reach_px,
                                                     const std::function<bool(cv::Point)>& is_open);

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
