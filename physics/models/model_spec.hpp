#pragma once

#include <limber/physics/material.hpp>

#include "physics/body.hpp"
#include "physics/energies/springs.hpp"
#include "physics/models/discretisation.hpp"

namespace limber::physics {

/// The share that each region (columns) has in the logarithm of each node's stiffness (rows).
[[nodiscard]] Eigen::MatrixXd region_shares(const Discretisation& discretisation,
                                            const std::vector<StiffRegion>& regions);

/// `count` regions of factor 1, spread evenly over the object.
[[nodiscard]] std::vector<StiffRegion> even_regions(const Discretisation& discretisation, int count);

/// What a model makes its energies from.
struct ModelSpec {
  ModelSpec(const Discretisation& discretisation, const Points& relaxed, const Material& material);

  /// How much stiffer than the material a term is that joins these nodes: the geometric mean of theirs.
  [[nodiscard]] double factor(std::span<const int> nodes) const;
  [[nodiscard]] double factor(const shapes::Stencil& nodes) const;

  /// The relaxed elements, with their measure times their factor.
  [[nodiscard]] std::vector<Simplex> weighted_simplices() const;

  /// A body with no energies yet.
  [[nodiscard]] Body bare_body() const;

  const Discretisation& discretisation;
  const Material& material;

  Mesh rest;
  std::vector<Simplex> simplices;
  Elasticity elasticity;
  Eigen::VectorXd log_factors;  ///< Of each node.
  Springs fixings;              ///< What holds it for good,
  Springs grips;                ///< and what holds it at the start and may move.
};

}  // namespace limber::physics
