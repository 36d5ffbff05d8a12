#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A cloth that lies level above the table, with more of it showing below its edge, lies on itself. This is
/// its flat shape if it is folded once: all that `seen` covers of the table, and the upper layer opened out
/// from it. Nothing for a cloth that lies otherwise.
[[nodiscard]] std::optional<Mesh> unfolded(const Mesh& seen, const Start& start);

}  // namespace limber::tracking
