#pragma once

#include "vision/observation.hpp"

namespace limber::vision {

/// The frame's `object`, with its outline moved by up to a few pixels to where the colours change. A drawn
/// mask is seldom exact, and the size of a model is taken from it for good. Where colours do not tell, it
/// stays.
[[nodiscard]] cv::Mat1b refined_mask(const Observation& frame);

}  // namespace limber::vision
