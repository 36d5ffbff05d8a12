#pragma once

#include <limber/shapes/mesh.hpp>

#include "vision/observation.hpp"

namespace limber {

/// The centre line and radius of the rope under a mask. Throws InputError if the mask is not rope-like.
[[nodiscard]] Mesh rope_from_mask(const Observation& frame, const cv::Mat1b& mask);

}  // namespace limber
