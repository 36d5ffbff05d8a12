#pragma once

#include <span>
#include <vector>

#include "vision/flow/flow_features.hpp"

namespace limber::vision {

/// An image at its own size first, then halved again and again.
using FlowPyramid = std::vector<FlowFeatures>;

[[nodiscard]] FlowPyramid pyramid_of(const FlowFeatures& features);

/// The flow between two images of one size. `guesses` are steps that some part is likely to have made; the
/// search starts from the first. Stopping at a `finest_level` above 0 gives a rougher flow sooner.
[[nodiscard]] Flow optical_flow(const FlowPyramid& from, const FlowPyramid& to,
                                std::span<const cv::Vec2f> guesses, int finest_level = 0);

}  // namespace limber::vision
