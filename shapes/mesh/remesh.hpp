#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

// Both functions keep a closed surface closed, and return vertices and triangles only.

/// The same surface, with triangles halved until no edge is longer than `longest_edge_m`, which is positive.
[[nodiscard]] Mesh subdivide(const Mesh& surface, double longest_edge_m);

/// Nearly the same surface with at most `most_triangles`. Parts thinner than a triangle become flat fins.
[[nodiscard]] Mesh simplify(const Mesh& surface, int most_triangles);

}  // namespace limber::shapes
