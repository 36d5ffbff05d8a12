#pragma once

#include <cmath>
#include <limber/shapes/mesh.hpp>

#include "trackers/estimation/parameters.hpp"

namespace limber::tracking {

/// A second fit that suits the frames about as well as the first, such as a rope that is shifted along
/// itself. It is followed too, until the frames tell them apart.
struct Rival {
  Points nodes;
  double deficit = 0;  ///< By how much its costs have been the higher.

  [[nodiscard]] double probability() const {
    return 1 / (1 + std::exp(deficit / parameters::relocalisation.margin));
  }

  /// Whether a fit with that deficit is beaten. At four margins, its probability is under 2%.
  [[nodiscard]] static bool is_decisive(double deficit) {
    return deficit > 4 * parameters::relocalisation.margin;
  }
};

}  // namespace limber::tracking
