#pragma once

#include <limber/trackers/tracker.hpp>

#include "shapes/parametric/basics.hpp"

namespace limber::tracking {

/// What a kind of object needs its mesh to be.
enum class Elements { loop, chain, triangles };

struct GivenShape {
  shapes::SharedShape shape;
  shapes::Freedom pose = shapes::Freedom::plane;
};

/// The options' learned or own shape. Throws InputError if it is unsound, or does not suit the kind of
/// object.
[[nodiscard]] GivenShape given_shape(const TrackerOptions& options, Elements elements);

/// Throws InputError if its parts do not fit together, or if it does not have `dimensions`.
void check_learned(const LearnedShape& learned, int dimensions);

}  // namespace limber::tracking
