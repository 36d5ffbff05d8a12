#include "physics/body.hpp"

#include "physics/energies/bending.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {

void couple(const shapes::Stencil& stencil, std::vector<Segment>& couplings) {
  for (const auto& a : stencil) {
    for (const auto& b : stencil) {
      if (a.index < b.index) {
        couplings.push_back({a.index, b.index});
      }
    }
  }
}

Body thin_body(const Mesh& rest, const ThinMaterial& material) {
  Body body;
  body.rest = rest;
  body.thickness_m = material.thickness_m;

  body.mass_kg = node_measures(simplices_of(rest), body.node_count());
  body.mass_kg *= material.mass_kg / body.mass_kg.sum();

  const std::vector<Hinge> hinges = hinges_of(rest);
  body.couplings = shapes::links_of(rest);
  body.elasticity.add(Stretch(links_along(body.couplings), rest.vertices, material.stretch));
  body.elasticity.add(Bending(hinges, material.rigidity, material.yield_rad));
  for (const Hinge& hinge : hinges) {
    couple(hinge.turn, body.couplings);
  }
  for (int node = 0; node < body.node_count(); ++node) {
    body.skin.push_back({{node, 1}});
  }
  return body;
}

Body solid_body(const shapes::Lattice& lattice, double mass_kg, const Elasticity& material) {
  Body body;
  body.rest.vertices = lattice.nodes;
  body.rest.tetrahedra = lattice.tetrahedra;

  const std::vector<Simplex> simplices = simplices_of(body.rest, lattice.fill);
  body.mass_kg = node_measures(simplices, body.node_count());
  body.mass_kg *= mass_kg / body.mass_kg.sum();
  body.elasticity.add(Continuum(simplices, Law::corotational, material));
  body.couplings = edges_of(simplices);
  body.skin = lattice.embedding;
  return body;
}

}  // namespace limber::physics
