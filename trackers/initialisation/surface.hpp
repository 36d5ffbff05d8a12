#pragma once

#include <limber/shapes/mesh.hpp>

#include "vision/observation.hpp"

namespace limber::tracking {

/// The surface under a mask, with about `vertex_count` vertices, continued behind whatever covers part of it.
/// Its triangles face the camera. Throws InputError if the mask is too small or thin.
[[nodiscard]] Mesh surface_from_mask(const vision::Observation& frame, const cv::Mat1b& mask,
                                     int vertex_count);

}  // namespace limber::tracking
