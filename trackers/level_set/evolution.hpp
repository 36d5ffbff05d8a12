#pragma once

#include <opencv2/core/mat.hpp>

#include "vision/flow/looks.hpp"

namespace limber {

/// Evolves a level-set function, positive on the object, to the outline that best balances `evidence` (for
/// each cell, the log odds that it is on the object) against a length that is cheap along the picture's
/// edges. Only the cells of `band` move; the others keep their evidence.
[[nodiscard]] cv::Mat1f evolve(const cv::Mat1f& evidence, const Planes& picture, const cv::Mat1b& band);

/// The distance in cells to the zero level of `level`, with its sign. `cv::Mat1f` of one sign gives a large
/// one.
[[nodiscard]] cv::Mat1f depth_inside(const cv::Mat1f& level);

}  // namespace limber
