#pragma once

#include <limber/shapes/mesh.hpp>
#include <optional>

#include <limber/plane.hpp>
#include "vision/observation.hpp"

namespace limber::tracking {

/// The shape about its origin, facing outward, with triangles that suit the cues, which work on vertices.
[[nodiscard]] Mesh prepared_solid(Mesh shape);

/// Places a closed mesh rigidly on the masked object, and returns it in the camera's frame, in metres.
///
/// The mesh may have any pose, and be in metres, centimetres, millimetres or inches. It is resized a little
/// only if that fits clearly better. A surface too coarse or too fine to track is remeshed, and then loses
/// its tetrahedra. Throws InputError if the mesh is unusable, or is not the shape of the object.
[[nodiscard]] Mesh align_to_mask(const Mesh& shape, const vision::Observation& frame, const cv::Mat1b& mask,
                                 const std::optional<Plane>& table);

}  // namespace limber::tracking
