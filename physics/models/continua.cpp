#include "core/numbers.hpp"
#include "physics/energies/bending.hpp"
#include "physics/energies/constraints.hpp"
#include "physics/energies/plate.hpp"
#include "physics/models/builders.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics::builders {
namespace {

constexpr double never_yields_rad = 1e6;

std::vector<Hinge> weighted_hinges(const ModelSpec& plan, Body& body) {
  std::vector<Hinge> hinges = hinges_of(plan.rest);
  for (Hinge& hinge : hinges) {
    if (plan.discretisation.dimension == 1) {
      hinge.rest_rad = plan.material.shape_memory * hinge.turn.of(plan.rest.vertices).norm() +
                       plan.material.rest_curvature_per_m / hinge.leverage;
    }
    hinge.leverage *= plan.factor(hinge.turn);
    couple(hinge.turn, body.couplings);
  }
  return hinges;
}

/// Four nodes in a row span a volume of curvature^2 torsion h^6 / 6. Where the rope is straight at rest its
/// torsion means nothing, and the term fades.
void add_twisting(const ModelSpec& plan, Body& body) {
  const std::vector<Hinge> hinges = weighted_hinges(plan, body);
  const double length_m = shapes::length_of(plan.rest);
  ConstraintEnergy torsions(constraint_volume, 4);
  for (int first = 0; first + 3 < body.node_count(); ++first) {
    const std::array nodes{first, first + 1, first + 2, first + 3};
    const auto side_m = [&](int k) {
      return shapes::span_of(plan.rest.segments[first + k], plan.rest.vertices).norm();
    };
    const double turns = hinges[first].rest_rad * hinges[first + 1].rest_rad;
    const double curvedness = turns / (turns + square(side_m(1) / length_m));
    const double volume_per_rad = side_m(0) * side_m(1) * side_m(2) * turns / 6;
    if (curvedness > 0.01) {
      torsions.add(
          {nodes, std::pow(plan.material.shape_memory, 2) * torsions.read(nodes, plan.rest.vertices),
           plan.material.twisting * plan.factor(nodes) * square(curvedness / volume_per_rad) / side_m(1)});
      body.couplings.push_back({first, first + 3});
    }
  }
  body.viscoelasticity.add(std::move(torsions));
}

std::vector<Plate> weighted_plates(const ModelSpec& plan, Body& body) {
  std::vector<Plate> plates = plates_of(plan.rest, plan.material.poisson_ratio);
  for (std::size_t i = 0; i < plates.size(); ++i) {
    plates[i].mix *= std::sqrt(plan.factor(plan.rest.triangles[i]));
  }
  const FlatPlates joined(plan.rest, plates, 1);
  body.couplings.insert(body.couplings.end(), joined.pairs().begin(), joined.pairs().end());
  return plates;
}

}  // namespace

void add_bending(const ModelSpec& plan, Body& body) {
  if (plan.discretisation.dimension < 3) {
    body.viscoelasticity.add(Bending(weighted_hinges(plan, body), plan.material.bending, never_yields_rad));
  }
}

void add_plate_bending(const ModelSpec& plan, Body& body) {
  body.viscoelasticity.add(FlatPlates(plan.rest, weighted_plates(plan, body), plan.material.bending));
}

void terzopoulos(const ModelSpec& plan, Body& body) {
  const int dimension = plan.discretisation.dimension;
  (dimension == 3 ? body.viscoelasticity : body.elasticity)
      .add(Continuum(plan.weighted_simplices(), Law::metric, plan.elasticity));
  if (dimension == 1) {
    add_bending(plan, body);
    add_twisting(plan, body);
  } else if (dimension == 2) {
    body.viscoelasticity.add(
        Curvature(plan.rest, weighted_plates(plan, body), plan.material.bending, plan.material.shape_memory));
  }
}

}  // namespace limber::physics::builders
