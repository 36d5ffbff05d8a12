#pragma once

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

// Each fit balances distances, whose standard deviation is `noise`, against the spreads of the parameters.

/// Brings each vertex close to its own target.
[[nodiscard]] ShapeInstance fit_vertices(ShapeInstance figure, const Points& targets, double noise);

/// Brings a shape that is nearly there onto a curve or surface, by iterated closest points, both ways.
[[nodiscard]] ShapeInstance fit_mesh(ShapeInstance figure, const Mesh& target, double noise,
                                     int iterations = 20);

/// Finds the pose as well, from starts all round. Of two that fit alike, it takes the one that turns less.
[[nodiscard]] ShapeInstance place_on(const SharedShape& shape, Freedom pose, const Mesh& target,
                                     double noise);

}  // namespace limber::shapes
