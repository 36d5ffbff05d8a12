#include "physics/body.hpp"

#include <set>

#include "physics/bending.hpp"
#include "shapes/geometry.hpp"

namespace limber {

Body thin_body(const Mesh& rest, const ThinMaterial& material) {
  Body body;
  body.rest = rest;
  body.thickness_m = material.thickness_m;

  body.mass_kg = Eigen::VectorXd::Zero(body.node_count());
  for (const Segment& segment : rest.segments) {
    body.mass_kg(segment).array() += span_of(segment, rest.vertices).norm();
  }
  for (const Triangle& triangle : rest.triangles) {
    body.mass_kg(triangle).array() += area_vector(triangle, rest.vertices).norm();
  }
  body.mass_kg *= material.mass_kg / body.mass_kg.sum();

  const std::vector<Hinge> hinges = hinges_of(rest);
  body.couplings = links_of(rest);
  body.elasticity.add(Stretch(body.couplings, rest.vertices, material.stretch));
  body.elasticity.add(Bending(hinges, material.rigidity, material.yield_rad));
  for (const Hinge& hinge : hinges) {
    for (const auto& a : hinge.turn) {
      for (const auto& b : hinge.turn) {
        body.couplings.push_back({a.index, b.index});
      }
    }
  }
  for (int node = 0; node < body.node_count(); ++node) {
    body.skin.push_back({{node, 1}});
  }
  return body;
}

Body solid_body(const Lattice& lattice, double mass_kg, const Elasticity& material) {
  Body body;
  body.rest.vertices = lattice.nodes;
  body.rest.tetrahedra = lattice.tetrahedra;

  Corotational elements(lattice.tetrahedra, lattice.fill, lattice.nodes, material);
  body.mass_kg = elements.node_volumes(body.node_count());
  body.mass_kg *= mass_kg / body.mass_kg.sum();
  body.elasticity.add(std::move(elements));

  std::set<Segment> links;
  for (const Tetrahedron& corners : lattice.tetrahedra) {
    for (const int a : corners) {
      for (const int b : corners) {
        if (a < b) {
          links.insert({a, b});
        }
      }
    }
  }
  body.couplings.assign(links.begin(), links.end());
  body.skin = lattice.embedding;
  return body;
}

}  // namespace limber
