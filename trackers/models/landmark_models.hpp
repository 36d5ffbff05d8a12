#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// An active shape model, from the options' LearnedShape.
[[nodiscard]] Model learned_landmarks(const Start& start);

/// The options' Template.
[[nodiscard]] Model template_landmarks(const Start& start);

/// Whether a learned shape is found by the region within its outline, for want of learned looks.
[[nodiscard]] bool is_found_by_region(const Shape& shape);

}  // namespace limber::tracking
