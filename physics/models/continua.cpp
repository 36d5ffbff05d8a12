#include "core/numbers.hpp"
#include "physics/energies/bending.hpp"
#include "physics/energies/constraints.hpp"
#include "physics/energies/plate.hpp"
#include "physics/models/builders.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics::builders {
namespace {

constexpr double never_yields_rad = 1e6;

std::vector<Hinge> weighted_hinges(const ModelSpec& spec, Body& body) {
  std::vector<Hinge> hinges = hinges_of(spec.rest);
  for (Hinge& hinge : hinges) {
    if (spec.discretisation.dimension == 1) {
      hinge.rest_rad = spec.material.shape_memory * hinge.turn.of(spec.rest.vertices).norm() +
                       spec.material.rest_curvature_per_m / hinge.leverage;
    }
    hinge.leverage *= spec.factor(hinge.turn);
    couple(hinge.turn, body.couplings);
  }
  return hinges;
}

/// Four nodes in a row span a volume of curvature^2 torsion h^6 / 6. Where the rope is straight at rest its
/// torsion means nothing, and the term fades.
void add_twisting(const ModelSpec& spec, Body& body) {
  const std::vector<Hinge> hinges = weighted_hinges(spec, body);
  const double length_m = shapes::length_of(spec.rest);
  ConstraintEnergy torsions(constraint_volume, 4);
  for (int first = 0; first + 3 < body.node_count(); ++first) {
    const std::array nodes{first, first + 1, first + 2, first + 3};
    const auto side_m = [&](int k) {
      return shapes::span_of(spec.rest.segments[first + k], spec.rest.vertices).norm();
    };
    const double turns = hinges[first].rest_rad * hinges[first + 1].rest_rad;
    const double curvedness = turns / (turns + square(side_m(1) / length_m));
    const double volume_per_rad = side_m(0) * side_m(1) * side_m(2) * turns / 6;
    if (curvedness > 0.01) {
      torsions.add(
          {nodes, std::pow(spec.material.shape_memory, 2) * torsions.read(nodes, spec.rest.vertices),
           spec.material.twisting * spec.factor(nodes) * square(curvedness / volume_per_rad) / side_m(1)});
      body.couplings.push_back({first, first + 3});
    }
  }
  body.viscoelasticity.add(std::move(torsions));
}

std::vector<Plate> weighted_plates(const ModelSpec& spec, Body& body) {
  std::vector<Plate> plates = plates_of(spec.rest, spec.material.poisson_ratio);
  for (std::size_t i = 0; i < plates.size(); ++i) {
    plates[i].mix *= std::sqrt(spec.factor(spec.rest.triangles[i]));
  }
  const FlatPlates joined(spec.rest, plates, 1);
  body.couplings.insert(body.couplings.end(), joined.pairs().begin(), joined.pairs().end());
  return plates;
}

}  // namespace

void add_bending(const ModelSpec& spec, Body& body) {
  if (spec.discretisation.dimension < 3) {
    body.viscoelasticity.add(Bending(weighted_hinges(spec, body), spec.material.bending, never_yields_rad));
  }
}

void add_plate_bending(const ModelSpec& spec, Body& body) {
  body.viscoelasticity.add(FlatPlates(spec.rest, weighted_plates(spec, body), spec.material.bending));
}

void terzopoulos(const ModelSpec& spec, Body& body) {
  const int dimension = spec.discretisation.dimension;
  (dimension == 3 ? body.viscoelasticity : body.elasticity)
      .add(Continuum(spec.weighted_simplices(), Law::metric, spec.elasticity));
  if (dimension == 1) {
    add_bending(spec, body);
    add_twisting(spec, body);
  } else if (dimension == 2) {
    body.viscoelasticity.add(
        Curvature(spec.rest, weighted_plates(spec, body), spec.material.bending, spec.material.shape_memory));
  }
}

}  // namespace limber::physics::builders
