#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A free-form mesh over a textured surface in video.
[[nodiscard]] Model patch(const Start& start);

}  // namespace limber::tracking
