#pragma once

#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

/// The triangles that hang together by their edges, the largest piece first. Each but the first of a piece
/// borders on an earlier one.
[[nodiscard]] std::vector<std::vector<int>> pieces_of(const std::vector<Triangle>& triangles);

/// The surface of these triangles alone, and of their vertices in the order that they had.
[[nodiscard]] Mesh with_triangles(const Mesh& surface, const std::vector<int>& kept);

/// A surface of one piece, laid out in the plane z = 0 with its lengths kept as well as they can be (Liu et
/// al. 2008).
[[nodiscard]] Mesh flattened(Mesh surface);

/// Points near `points` between which each link has about the length given for it.
[[nodiscard]] Points with_lengths(Points points, const std::vector<Segment>& links,
                                  const std::vector<double>& lengths_m);

/// The vertices in an order in which those that a link joins are close (Cuthill and McKee 1969).
[[nodiscard]] std::vector<int> sweep_order(int vertex_count, const std::vector<Segment>& links);

}  // namespace limber::shapes
