#pragma once

#include <memory>
#include <vector>

#include "shapes/mapping/stencil.hpp"

namespace limber::physics {

/// The nodes that stand for a shape, in an order that keeps linear systems narrow.
struct Discretisation {
  Mesh nodes;                         ///< As first seen. A solid's triangles are its boundary.
  std::vector<double> fill;           ///< The share of each tetrahedron that is material, or empty.
  std::vector<shapes::Stencil> skin;  ///< Each vertex of the shape as a sum of nodes.
  Eigen::VectorXd measures;           ///< The length, area or volume that belongs to each node.
  int dimension = 0;
  double spacing_m = 0;
  std::shared_ptr<const Discretisation> fine;  ///< That whose place it takes, if any.
};

// Each throws InputError if the shape is not of its kind. `most_nodes` is 0 for the default.

[[nodiscard]] Discretisation as_curve(const Mesh& shape, int most_nodes);
[[nodiscard]] Discretisation as_sheet(const Mesh& shape, int most_nodes);

/// The shape's own tetrahedra, or else a lattice around it.
[[nodiscard]] Discretisation as_volume(const Mesh& shape, int most_nodes);

/// A lattice around a shape that has tetrahedra of its own, by default with a twentieth of its nodes.
[[nodiscard]] Discretisation as_coarse_volume(const Mesh& shape, int most_nodes);

/// A coarse copy of a solid's surface, with all the mass on it.
[[nodiscard]] Discretisation as_shell(const Mesh& shape, int most_nodes);

}  // namespace limber::physics
