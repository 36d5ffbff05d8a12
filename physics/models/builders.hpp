#pragma once

#include "physics/models/model_spec.hpp"

// Each gives a bare body the energies of one model.
namespace limber::physics::builders {

// Of particles and springs, in lumped.cpp.
void particles(const ModelSpec& spec, Body& body);
void mass_springs(const ModelSpec& spec, Body& body);
void wrinkling_sheet(const ModelSpec& spec, Body& body);
void shape_matching(const ModelSpec& spec, Body& body);
void long_elements(const ModelSpec& spec, Body& body);

// Of continua, in continua.cpp.
template <Law law>
void finite_elements(const ModelSpec& spec, Body& body) {
  body.viscoelasticity.add(Continuum(spec.weighted_simplices(), law, spec.elasticity));
}
void terzopoulos(const ModelSpec& spec, Body& body);

/// Hinges that act alone. A rope keeps the curvature that the material gives it; a cloth lies flat.
void add_bending(const ModelSpec& spec, Body& body);
void add_plate_bending(const ModelSpec& spec, Body& body);

// Of a few modes, in reduced.cpp.
void modal(const ModelSpec& spec, Body& body);
void reduced(const ModelSpec& spec, Body& body);

// Each in a file of its name.
void boundary_elements(const ModelSpec& spec, Body& body);
void homogenised(const ModelSpec& spec, Body& body);
void yarns(const ModelSpec& spec, Body& body);

inline void couple_all(Body& body) {
  for (int node = 1; node < body.node_count(); ++node) {
    body.couplings.push_back({0, node});
  }
}

}  // namespace limber::physics::builders
