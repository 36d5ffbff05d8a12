#pragma once

#include "trackers/initialisation/pattern.hpp"

namespace limber::tracking {

/// Where the vertices of a pattern lie in the first frame, and by how much each may be off.
struct Drape {
  Points vertices;
  Eigen::VectorXd errors_m;
};

/// Lays the largest piece that the frame shows into the pattern, and folds the rest out of sight. `model` is
/// that of the flat pattern. Nothing if no way of doing so looks like the frame.
[[nodiscard]] std::optional<Drape> drape_of(const Pattern& pattern, const Model& model, const Start& start);

}  // namespace limber::tracking
