#pragma once

#include "shapes/parametric/basics.hpp"

namespace limber::shapes {

/// A bicubic B-spline surface over the plane that fits `surface` best, trimmed to its triangles.
[[nodiscard]] ShapeInstance spline_sheet(const Mesh& surface);

/// Nodes that have spread over a cloud, joined where the cloud joins them.
struct NeuralGas {
  Points nodes;
  std::vector<Segment> edges;
};

/// A growing neural gas (Fritzke 1995) of at most `node_count` nodes, for two points or more.
[[nodiscard]] NeuralGas grow_gas(const Points& cloud, int node_count);

/// A surface of any topology, carried by a gas that has grown on its vertices.
[[nodiscard]] ShapeInstance gas_sheet(const Mesh& surface);

}  // namespace limber::shapes
