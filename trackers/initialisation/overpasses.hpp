#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

#include "vision/observation.hpp"

namespace limber::tracking {

/// Evenly spaced samples of a rod in the image: u, v and the depth of its crest, or 0.
struct RodSamples {
  Points samples;
  bool is_closed = false;  ///< Then the last is the first again.
};

struct Overpasses {
  int count = 0;
  double covered_share = 0;  ///< Of the samples, by another strand.
  std::optional<Eigen::Vector2d>
      undecided{};  ///< The pixel of the least sure, if it may well be the other way.
};

/// Where two strands cross, both have been given the depth of the upper. This decides which that is, by their
/// depths on the way in and out and by their shading, and puts the other a diameter behind it.
Overpasses order_crossings(std::vector<RodSamples>& rods, const vision::Observation& frame, double radius_px,
                           double distance_m);

/// The rope's vertices with the two strands exchanged in depth, at the crossing nearest to a pixel.
[[nodiscard]] Points with_crossing_changed(const Mesh& rope, const Camera& camera,
                                           const Eigen::Vector2d& pixel);

}  // namespace limber::tracking
