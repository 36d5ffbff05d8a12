#pragma once

#include <memory>
#include <vector>

#include "physics/energies/continuum.hpp"
#include "physics/energies/history.hpp"
#include "physics/energies/stretch.hpp"
#include "shapes/mesh/lattice.hpp"

namespace limber::physics {

class Modes;

/// What physics knows of an object.
struct Body {
  Mesh rest;  ///< The nodes, and the elements between them.
  Eigen::VectorXd mass_kg;
  EnergySum elasticity;
  std::vector<Segment> couplings;  ///< The pairs of nodes that share an element or a hinge.
  /// The points that can touch the table. With none, the nodes are not places, and have no weight.
  std::vector<shapes::Stencil> skin;
  double thickness_m = 0;     ///< Of a rod or a sheet; these also collide with themselves.
  EnergySum viscoelasticity;  ///< More elasticity, whose forces also resist their own rate of change:
  double damping_s = 0;       ///< see Material.
  std::shared_ptr<const Modes> modes;  ///< If it has any, it can take no other shapes.
  std::vector<StartHistory> histories;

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

/// Adds to `couplings` all pairs of a stencil's nodes.
void couple(const shapes::Stencil& stencil, std::vector<Segment>& couplings);

/// A rod if `rest` is a curve, and a sheet if it is a surface.
[[nodiscard]] Body thin_body(const Mesh& rest, const ThinMaterial& material);

[[nodiscard]] Body solid_body(const shapes::Lattice& lattice, double mass_kg, const Elasticity& material);

}  // namespace limber::physics
