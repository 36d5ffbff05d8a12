#pragma once

#include <optional>
#include <vector>

#include "physics/corotational.hpp"
#include "physics/energy.hpp"
#include "physics/stretch.hpp"
#include "shapes/lattice.hpp"

namespace limber {

/// What physics knows of an object.
struct Body {
  Mesh rest;  ///< The nodes, and the elements between them.
  Eigen::VectorXd mass_kg;
  EnergySum elasticity;
  std::vector<Segment> couplings;  ///< The pairs of nodes that share an element or a hinge.
  /// The points that can touch the table. With none, the nodes are not places, and have no weight.
  std::vector<Stencil> skin;
  double thickness_m = 0;  ///< Of a rod or a sheet; these also collide with themselves.

  [[nodiscard]] int node_count() const { return static_cast<int>(rest.vertices.cols()); }
};

/// The material of a rod or a sheet.
struct ThinMaterial {
  double mass_kg = 0;  ///< Of the whole.
  double thickness_m = 0;
  StretchLaw stretch;
  double rigidity = 0;  ///< See Bending.
  double yield_rad = 1e3;
};

/// A rod if `rest` is a curve, and a sheet if it is a surface.
[[nodiscard]] Body thin_body(const Mesh& rest, const ThinMaterial& material);

[[nodiscard]] Body solid_body(const Lattice& lattice, double mass_kg, const Elasticity& material);

}  // namespace limber
