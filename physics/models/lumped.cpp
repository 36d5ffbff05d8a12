#include <Eigen/Geometry>
#include <map>
#include <set>

#include "core/numbers.hpp"
#include "physics/energies/constraints.hpp"
#include "physics/energies/shape_matching.hpp"
#include "physics/models/builders.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/query/box_tree.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics::builders {
namespace {

using Eigen::Vector3d;

/// In a rope or a cloth only bending is damped, since stiff links that also resist their rate would lock.
EnergySum& stretching_of(const ModelSpec& spec, Body& body) {
  return spec.discretisation.dimension == 3 ? body.viscoelasticity : body.elasticity;
}

/// Each edge is as stiff as the measure of the elements around it, over its length squared (Van Gelder 1998).
std::vector<Link> van_gelder_links(const ModelSpec& spec) {
  std::map<Segment, double> measures;
  for (const Simplex& simplex : spec.simplices) {
    for (const Segment& edge : edges_of(std::vector{simplex})) {
      measures[edge] += simplex.measure;
    }
  }
  std::vector<Link> links;
  links.reserve(measures.size());
  for (const auto& [edge, measure] : measures) {
    links.push_back({{{edge[0], -1}, {edge[1], 1}},
                     spec.factor(edge) * measure / shapes::span_of(edge, spec.rest.vertices).norm()});
  }
  return links;
}

/// The Young's modulus of a web of springs with this shear modulus. Such a web has lambda = mu.
double web_modulus(double mu, int dimension) {
  return 2 * mu * (1 + 1.0 / (dimension + 1));
}

/// The long elements that run along one axis: from where a ray enters the surface to where it leaves.
std::vector<Link> chords_along(const Mesh& shell, const Eigen::Matrix3d& axes, double spacing_m) {
  Points flat = axes.transpose().lazyProduct(shell.vertices);
  const Eigen::RowVectorXd depths = flat.row(2);
  flat.row(2).setZero();
  const Eigen::Array2d corner = flat.topRows<2>().rowwise().minCoeff();
  const Eigen::Array2d sides = flat.topRows<2>().rowwise().maxCoeff().array() - corner;
  const Eigen::Array2d counts = (sides / spacing_m).ceil();
  const shapes::BoxTree tree(shapes::swept_boxes(shell.triangles, flat, flat));
  std::vector<Link> chords;
  for (int i = 0; i < counts[0]; ++i) {
    for (int j = 0; j < counts[1]; ++j) {
      Vector3d ray = Vector3d::Zero();  // Its odd offsets keep it off the edges of regular meshes.
      ray.head<2>() = corner + Eigen::Array2d(i + 0.5013, j + 0.4971) * sides / counts;
      std::multimap<double, shapes::Stencil> hits;
      tree.for_each_meeting(Eigen::AlignedBox3d(ray), [&](int triangle) {
        if (const Vector3d weights = shapes::barycentric(ray, shell.triangles[triangle], flat);
            weights.minCoeff() >= 0) {
          hits.emplace(depths(shell.triangles[triangle]).dot(weights),
                       shapes::point_on(shell.triangles[triangle], weights));
        }
      });
      for (auto entry = hits.begin(); hits.size() % 2 == 0 && entry != hits.end(); ++entry) {
        Link chord{entry->second, (sides / counts).prod()};
        chord.span.add((++entry)->second, -1);
        if (chord.span.of(shell.vertices).norm() > spacing_m / 10) {
          chords.push_back(chord);
        }
      }
    }
  }
  return chords;
}

}  // namespace

/// Particles within reach of each other, with no elements between them (Tonnesen 1998). Their bonds share out
/// the modulus as if they pointed all ways alike.
void particles(const ModelSpec& spec, Body& body) {
  const Points& rest = spec.rest.vertices;
  const int dimension = spec.discretisation.dimension;
  const double reach_m = 1.3 * spec.discretisation.spacing_m;
  std::set<Segment> pairs(body.couplings.begin(), body.couplings.end());
  for (int a = 0; dimension > 1 && a < rest.cols(); ++a) {
    for (int b = a + 1; b < rest.cols(); ++b) {
      if (shapes::span_of({a, b}, rest).norm() < reach_m) {
        pairs.insert({a, b});
      }
    }
  }
  body.couplings.assign(pairs.begin(), pairs.end());
  Eigen::VectorXd bond_counts = Eigen::VectorXd::Zero(rest.cols());
  for (const Segment& pair : pairs) {
    bond_counts(pair).array() += 1;
  }
  const Eigen::VectorXd shares =
      spec.discretisation.measures.cwiseQuotient(bond_counts) * dimension * (dimension + 1) / 2;
  std::vector<Link> bonds = links_along(body.couplings);
  for (std::size_t i = 0; i < bonds.size(); ++i) {
    const Segment& pair = body.couplings[i];
    bonds[i].weight = spec.factor(pair) * shares(pair).sum() / shapes::span_of(pair, rest).norm();
  }
  const double modulus = spec.material.stiffness;
  stretching_of(spec, body)
      .add(
          Stretch(std::move(bonds), rest, {.tension_n = modulus, .compression_n = modulus, .lets_go = true}));
}

/// The springs give the shear modulus. Terms on areas or volumes (Teschner et al. 2004) add what Poisson's
/// ratio asks beyond that of springs alone.
void mass_springs(const ModelSpec& spec, Body& body) {
  const int dimension = spec.discretisation.dimension;
  const double mu = spec.elasticity.mu(dimension);
  const double beyond_springs = spec.elasticity.lambda(dimension) - mu;
  const double modulus = beyond_springs > 0 ? web_modulus(mu, dimension) : spec.material.stiffness;
  stretching_of(spec, body).add(Stretch(van_gelder_links(spec), spec.rest.vertices, {modulus, modulus}));
  if (beyond_springs > 0) {
    ConstraintEnergy sizes(dimension == 2 ? constraint_area : constraint_volume, dimension + 1);
    for (const Simplex& simplex : spec.weighted_simplices()) {
      const double size = sizes.read(simplex.nodes, spec.rest.vertices);
      sizes.add({simplex.nodes, size, beyond_springs * simplex.measure / square(size)});
    }
    stretching_of(spec, body).add(std::move(sizes));
  }
  add_bending(spec, body);
}

void wrinkling_sheet(const ModelSpec& spec, Body& body) {
  constexpr double when_pushed = 0.1;
  const double modulus = spec.material.stiffness;
  body.elasticity.add(
      Stretch(van_gelder_links(spec), spec.rest.vertices,
              {.tension_n = modulus, .compression_n = when_pushed * modulus, .buckling_strain = 0.01}));
  add_plate_bending(spec, body);
}

/// A cluster is a node and its neighbours.
void shape_matching(const ModelSpec& spec, Body& body) {
  std::vector<std::vector<int>> clusters = shapes::neighbours_of(body.node_count(), body.couplings);
  constexpr double give = 0.5;
  ShapeMatching matching(give);
  for (int node = 0; node < body.node_count(); ++node) {
    std::vector<int>& members = clusters[node];
    members.push_back(node);
    matching.add(members, spec.rest.vertices, body.mass_kg,
                 spec.elasticity.mu(spec.discretisation.dimension) * spec.factor(members) *
                     spec.discretisation.measures[node]);
  }
  body.elasticity.add(std::move(matching));
}

/// Springs right through the body along three axes, a fluid, and a skin that joins their ends (Costa and
/// Balaniuk 2001). The first two bear normal stress exactly. Only the skin bears shear.
void long_elements(const ModelSpec& spec, Body& body) {
  const double modulus = 2 * spec.elasticity.mu(3);
  const Eigen::Matrix3d axes = shapes::tight_axes(spec.rest.vertices);
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Link> chords =
        chords_along(spec.rest, axes(Eigen::indexing::all, {(axis + 1) % 3, (axis + 2) % 3, axis}),
                     spec.discretisation.spacing_m / 2);
    for (Link& chord : chords) {
      chord.weight *= spec.factor(chord.span);
    }
    body.viscoelasticity.add(Stretch(std::move(chords), spec.rest.vertices, {modulus, modulus}));
  }
  body.viscoelasticity.add(EnclosedFluid(spec.rest, spec.elasticity.lambda(3)));
  const double skin_m = 0.2 * shapes::volume_of(spec.rest) / shapes::area_of(spec.rest);
  body.viscoelasticity.add(
      Stretch(van_gelder_links(spec), spec.rest.vertices, {skin_m * modulus, skin_m * modulus}));
  couple_all(body);
}

}  // namespace limber::physics::builders
