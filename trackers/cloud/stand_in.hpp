#pragma once

#include "trackers/models/model.hpp"

namespace limber::tracking {

/// A model with a few hundred nodes that deforms in place of a curve, a sheet or a solid, however finely that
/// is meshed. It rests in the shape's own form. The shape is about 1 in size, and its box is centred on the
/// origin. Throws InputError for a curve in several pieces.
[[nodiscard]] Model stand_in_for(const Mesh& shape, double stiffness);

}  // namespace limber::tracking
