#pragma once

#include "physics/models/blueprint.hpp"

// Each gives a bare body the energies of one model.
namespace limber::builders {

// Of particles and springs, in lumped.cpp.
void particles(const Blueprint& plan, Body& body);
void mass_springs(const Blueprint& plan, Body& body);
void wrinkling_sheet(const Blueprint& plan, Body& body);
void shape_matching(const Blueprint& plan, Body& body);
void long_elements(const Blueprint& plan, Body& body);

// Of continua, in continua.cpp.
template <Law law>
void finite_elements(const Blueprint& plan, Body& body) {
  body.viscoelasticity.add(Continuum(plan.weighted_simplices(), law, plan.elasticity));
}
void terzopoulos(const Blueprint& plan, Body& body);

/// Hinges that act alone. A rope keeps the curvature that the material gives it; a cloth lies flat.
void add_bending(const Blueprint& plan, Body& body);
void add_plate_bending(const Blueprint& plan, Body& body);

// Of a few modes, in reduced.cpp.
void modal(const Blueprint& plan, Body& body);
void reduced(const Blueprint& plan, Body& body);

void boundary_elements(const Blueprint& plan, Body& body);

inline void couple_all(Body& body) {
  for (int node = 1; node < body.node_count(); ++node) {
    body.couplings.push_back({0, node});
  }
}

}  // namespace limber::builders
