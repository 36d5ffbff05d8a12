#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A solid as a simplex mesh, whose vertices tend to keep their first weights and angles.
[[nodiscard]] Model simplex_solid(const Start& start);

}  // namespace limber::tracking
