#pragma once

#include <vector>

#include "vision/observation.hpp"

namespace limber::vision {

/// A short piece of a rope, as one frame shows it.
struct Bead {
  Eigen::Vector2d pixel;    ///< On the centre line.
  Eigen::Vector2d tangent;  ///< Unit, either way.
  double depth_m = 0;       ///< Of the near surface; 0 if unknown.
  double length = 0;        ///< How much rope it stands for, in diameters.
  double clarity = 0;       ///< 1 on a single strand; towards 0 at a crossing, a plug or a blob.
};

/// Beads in order along a stretch of rope that nothing crosses or covers. The rest are strands of one bead.
using Strand = std::vector<Bead>;

/// Strings the object pixels of a segmented frame into beads, about one to a diameter.
[[nodiscard]] std::vector<Strand> find_strands(const Observation& frame, double radius_m,
                                               double typical_depth_m);

}  // namespace limber::vision
