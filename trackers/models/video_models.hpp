#pragma once

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

/// A closed B-spline with Kass's tension and rigidity, round the largest piece of the mask.
[[nodiscard]] Model snake(const Start& start);

/// A rope in a flat world. Its parts may lengthen and shorten as they turn to and from the camera.
[[nodiscard]] Model curve(const Start& start);

}  // namespace limber::tracking
