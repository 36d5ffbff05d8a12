#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A sheet of triangles: the user's flat shape, folded to fit the frame, or else what the mask shows, which
/// grows as more does.
[[nodiscard]] Model cloth(const Start& start);

}  // namespace limber::tracking
