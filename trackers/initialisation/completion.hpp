#pragma once

#include "trackers/initialisation/rope.hpp"
#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// The rope under the first mask, as one open chain. If the options give its length, what does not show of
/// that is laid out where the frame could be hiding it. Throws InputError if the mask is not rope-like, or
/// cannot be of that length.
[[nodiscard]] Mesh whole_line(const Start& start);

/// The same, unless the mask shows a ring or branches.
[[nodiscard]] TracedRope whole_rope(const Start& start);

/// Whether a chain has an end that goes under a cover, or out of view, where much more of it could lie. If
/// so, that end is made its last.
bool turn_hidden_end_last(Mesh& rope, const Start& start);

}  // namespace limber::tracking
