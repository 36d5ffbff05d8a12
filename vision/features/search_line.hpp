#pragma once

#include <Eigen/Core>
#include <optional>

namespace limber::vision {

/// A line of search in the image, across an outline of the model.
struct SearchLine {
  Eigen::Vector2d pixel;
  Eigen::Vector2d outwards;
  double depth_m = 0;
  int reach_px = 0;

  [[nodiscard]] Eigen::Vector2d at(double distance_px) const { return pixel + distance_px * outwards; }

  /// How far out `inside(pixel)`, which falls from 1 to 0, crosses one half.
  template <typename Inside>
  [[nodiscard]] std::optional<double> crossing(Inside inside) const {
    double before = inside(pixel) - 0.5;
    const int way = before > 0 ? 1 : -1;
    for (int step = way; std::abs(step) <= reach_px; step += way) {
      const double here = inside(at(step)) - 0.5;
      if ((here > 0) != (before > 0)) {
        return step - way * here / (here - before);
      }
      before = here;
    }
    return std::nullopt;
  }
};

}  // namespace limber::vision
