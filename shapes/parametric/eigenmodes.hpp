#pragma once

#include <limber/shapes/learned.hpp>

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

/// The turn, scale and shift that bring `points` closest to `targets`. In two dimensions it stays in the
/// plane.
[[nodiscard]] Eigen::Affine3d similarity(const Points& points, const Points& targets, int dimensions);

/// Aligns examples, whose points correspond, by generalised Procrustes analysis, and keeps the modes that
/// hold nearly all of their variance. The mean is turned as the examples are on average. It has no elements
/// yet.
[[nodiscard]] LearnedShape learn_modes(std::vector<Points> examples, int dimensions);

/// Points that correspond on each of `loops`, which have positive areas and start anywhere.
[[nodiscard]] std::vector<Points> corresponding_points(const std::vector<Points>& loops);

/// The mean plus its modes, whose weights are in standard deviations. A few examples never span a shape, so
/// in two dimensions there are also small smooth modes without names.
[[nodiscard]] SharedShape eigenmodes_of(const LearnedShape& learned);

}  // namespace limber::shapes
