#pragma once

#include "vision/features/skeleton.hpp"

namespace limber::vision {

struct ArcEnd {
  Eigen::Vector2d pixel;
  Eigen::Vector2d heading;  ///< Unit, away from the arc.
};

/// The end at the back of a path, or at its front. Its heading is a mean over `reach_px`.
[[nodiscard]] ArcEnd end_of(const PixelPath& pixels, bool is_back, double reach_px);

/// Joins the arcs through the places where they meet, in the way that bends the strands least overall. An arc
/// that closes on itself has its first pixel again at its back, and no end that is cut.
[[nodiscard]] std::vector<Arc> linked_arcs(const Skeleton& skeleton);

}  // namespace limber::vision
