#pragma once

#include "trackers/models/parametric_models.hpp"

namespace limber::tracking {

/// A textured surface in video, as `describe` has it, or with none as free triangles.
[[nodiscard]] MakeModel patch_as(Describe describe = nullptr);

}  // namespace limber::tracking
