#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber {

// A loop is a polygon in the plane z = 0, whose last point joins its first.

/// Positive if the loop turns from x towards y.
[[nodiscard]] double shoelace_area(const Points& loop);

/// Unit normals at its points. They point outwards if its area is positive.
[[nodiscard]] Points loop_normals(const Points& loop);

/// The loop of `outlines` with the largest area, or no points.
[[nodiscard]] Points largest_loop(const Mesh& outlines);

/// Parts a loop wherever it crosses itself, and keeps the side with the larger area.
[[nodiscard]] Points untangle(Points loop);

}  // namespace limber
