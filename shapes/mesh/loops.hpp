#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

// A loop is a polygon in the plane z = 0, whose last point joins its first.

/// Positive if the loop turns from x towards y.
[[nodiscard]] double shoelace_area(const Points& loop);

/// Unit normals at its points. They point outwards if its area is positive.
[[nodiscard]] Points loop_normals(const Points& loop);

/// The loop of `outlines` with the largest area, or no points.
[[nodiscard]] Points largest_loop(const Mesh& outlines);

/// `count` points spaced evenly round a loop, from its first on.
[[nodiscard]] Points even_loop(const Points& loop, int count);

/// The segments that join these vertices in order, and the last to the first.
[[nodiscard]] std::vector<Segment> loop_through(const std::vector<int>& vertices);

/// The same loop, the other way round.
[[nodiscard]] std::vector<Segment> reversed(std::vector<Segment> segments);

[[nodiscard]] Mesh loop_mesh(Points loop);

/// Whether each segment starts where the one before ends, and the first where the last does.
[[nodiscard]] bool is_loop(const Mesh& mesh);

/// The vertices at which the segments start.
[[nodiscard]] Points loop_points(const Mesh& mesh);

/// Parts a loop wherever it crosses itself, and keeps the side with the larger area.
[[nodiscard]] Points untangle(Points loop);

}  // namespace limber::shapes
