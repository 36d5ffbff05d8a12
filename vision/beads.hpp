#pragma once

#include <vector>

#include "vision/observation.hpp"

namespace limber {

/// A short piece of a rope, as one frame shows it.
struct Bead {
  Eigen::Vector2d pixel;    ///< On the centre line.
  Eigen::Vector2d tangent;  ///< Unit, either way.
  double depth_m = 0;       ///< Of the near surface; 0 if unknown.
  double length = 0;        ///< How much rope it stands for, in diameters.
  double clarity = 0;       ///< 1 on a single strand; towards 0 at a crossing, a plug or a blob.
};

/// A place where a strand stops, because the rope ends or because something covers it.
struct Tip {
  Eigen::Vector2d pixel;
  Eigen::Vector2d heading;  ///< Unit, outwards.
  double depth_m = 0;
};

struct Beads {
  std::vector<Bead> beads;
  std::vector<Tip> tips;
};

/// Strings the object pixels of a segmented frame into beads, about one to a diameter.
[[nodiscard]] Beads find_beads(const Observation& frame, double radius_px);

}  // namespace limber
