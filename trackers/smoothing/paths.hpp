#pragma once

#include <Eigen/Core>
#include <vector>

namespace limber::tracking {

/// Where one point was found, frame after frame.
struct Path {
  std::vector<Eigen::Vector2d> pixels;
  std::vector<bool> is_found;   ///< If not, the pixel is only a prediction.
  bool starts_exactly = false;  ///< Whether the first pixel is the user's, which must stay.
};

/// Takes the jitter out of the paths, and bridges the gaps between found pixels. How much is jitter is
/// estimated from all the paths together, so clean ones stay as they are. A periodic path closes on itself.
void smooth_paths(std::vector<Path>& paths, bool periodic);

}  // namespace limber::tracking
