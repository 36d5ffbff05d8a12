#pragma once

#include <limber/shapes/mesh.hpp>
#include <optional>

#include <limber/plane.hpp>
#include "vision/observation.hpp"

namespace limber::tracking {

/// Closes the visible side of a solid with a back that stays hidden behind it. The back is rounded, about as
/// deep as the solid is wide; if that meets the table, the solid rests there and is filled down to it.
[[nodiscard]] Mesh complete_solid(const Mesh& front, const vision::Observation& frame,
                                  const std::optional<Plane>& table);

}  // namespace limber::tracking
