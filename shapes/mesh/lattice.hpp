#pragma once

#include <span>
#include <vector>

#include "shapes/mapping/stencil.hpp"

namespace limber::shapes {

/// A coarse grid of tetrahedra that encloses a surface. It needs no mesher, and every element is well shaped.
struct Lattice {
  Points nodes;  ///< Numbered along the longest side, which keeps linear systems narrow.
  std::vector<Tetrahedron> tetrahedra;
  std::vector<double> fill;        ///< The share of each tetrahedron's cell that is inside the surface.
  std::vector<Stencil> embedding;  ///< Each vertex of the surface as a sum of nodes.
  double spacing_m = 0;
};

/// A point as a sum of the corners of the tetrahedron that it is deepest in, or least far out of.
[[nodiscard]] Stencil embed(const Eigen::Vector3d& point, std::span<const Tetrahedron> tetrahedra,
                            const Points& nodes);

/// The axes of the smallest box around the points that a local search from their principal axes finds.
[[nodiscard]] Eigen::Matrix3d tight_axes(const Points& points);

/// The finest lattice around `surface` that has at most `most_nodes` nodes (8 or more).
[[nodiscard]] Lattice enclose(const Mesh& surface, int most_nodes);

/// A box of tetrahedra, with its surface, that has so many `cells` along x, y and z.
[[nodiscard]] Mesh block_of(const Eigen::Vector3d& corner, const Eigen::Vector3d& size,
                            const std::array<int, 3>& cells);

}  // namespace limber::shapes
