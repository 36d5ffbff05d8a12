#pragma once

#include <opencv2/core/mat.hpp>

#include "vision/flow/flow_features.hpp"

namespace limber::tracking {

/// Evolves a level-set function, positive on the object, to the outline that best balances `evidence` (for
/// each cell, the log odds that it is on the object) against a length that is cheap along the image's
/// edges. Only the cells of `band` move; the others keep their evidence.
[[nodiscard]] cv::Mat1f evolve(const cv::Mat1f& evidence, const vision::Planes& image, const cv::Mat1b& band);

/// A level-set function for a mask, from the share of each cell that it covers, without the steps of its
/// pixels.
[[nodiscard]] cv::Mat1f level_of(const cv::Mat1f& covered);

/// The distance in cells to the zero level of `level`, with its sign. It is large if there is no such level.
[[nodiscard]] cv::Mat1f depth_inside(const cv::Mat1f& level);

}  // namespace limber::tracking
