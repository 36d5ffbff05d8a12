#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::tracking {

/// Evenly spaced samples of a rod in the image: u, v and the depth of its crest, or 0.
struct RodSamples {
  Points samples;
  bool is_closed = false;  ///< Then the last is the first again.
};

struct Overpasses {
  int count = 0;
  double covered_share = 0;  ///< Of the samples, by another strand.
};

/// Where two strands cross, both have been given the depth of the upper. This decides which that is, by their
/// depths on the way in and out, and puts the other a diameter behind it.
Overpasses order_crossings(std::vector<RodSamples>& rods, double radius_px, double radius_m);

}  // namespace limber::tracking
