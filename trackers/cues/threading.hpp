#pragma once

#include <optional>
#include <vector>

#include "shapes/mesh/rods.hpp"
#include "trackers/observation/view.hpp"
#include "vision/features/strands.hpp"

namespace limber::tracking {

/// A bead, and where along the rope it belongs, if that is known.
struct ThreadedBead {
  vision::Bead bead;
  shapes::Rod rod{};
  std::optional<double> place{};  ///< In segments from the rod's first vertex.
};

/// Lays each long strand along the model as a whole, where it fits best. Order and length then tell where its
/// beads belong, also those that are far from the model or nearer to another part of it. Unless
/// the model `is_whole`, a strand may run on beyond its last vertex.
[[nodiscard]] std::vector<ThreadedBead> thread_strands(const std::vector<vision::Strand>& traced,
                                                       const View& view, double reach_m,
                                                       bool is_whole = true);

}  // namespace limber::tracking
