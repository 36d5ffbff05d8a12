#include <memory>
#include <set>

#include "shapes/dense.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"
#include "shapes/parametric/parametric_mapping.hpp"
#include "shapes/parametric/solids.hpp"
#include "shapes/query/closest.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

double longest_edge(const Mesh& surface) {
  double longest = 0;
  for (const Segment& edge : links_of(surface)) {
    longest = std::max(longest, span_of(edge, surface.vertices).norm());
  }
  return longest;
}

/// A bar bent through half a circle, which leaves most of its bounding box empty.
Mesh arch() {
  Mesh bar = subdivide(box(pi, 0.4, 0.4), 0.2);
  for (auto vertex : bar.vertices.colwise()) {
    vertex = Vector3d((1 + vertex.y()) * std::sin(vertex.x()), (1 + vertex.y()) * std::cos(vertex.x()),
                      vertex.z());
  }
  return bar;
}

double material_volume(const Lattice& lattice) {
  double volume = 0;
  for (std::size_t i = 0; i < lattice.tetrahedra.size(); ++i) {
    const auto [a, b, c, d] = lattice.tetrahedra[i];
    volume += lattice.fill[i] *
              std::abs(area_vector({a, b, c}, lattice.nodes).dot(span_of({a, d}, lattice.nodes))) / 3;
  }
  return volume;
}

bool is_connected(const Lattice& lattice) {
  std::set<int> reached{0};
  for (std::size_t before = 0; before < reached.size();) {
    before = reached.size();
    for (const Tetrahedron& corners : lattice.tetrahedra) {
      if (std::ranges::any_of(corners, [&](int node) { return reached.contains(node); })) {
        reached.insert(corners.begin(), corners.end());
      }
    }
  }
  return std::ssize(reached) == lattice.nodes.cols();
}

/// A mapping, and nodes that it takes.
struct MappingCase {
  std::string name;
  std::shared_ptr<Mapping> mapping;
  Points nodes;
};

std::vector<MappingCase> all_mappings() {
  const Lattice lattice = enclose(ball(1, 2), 40);
  const ShapeInstance figure = free_form_solid(ball(1));
  const ParametricMapping parametric(figure, Eigen::Translation3d(1, 2, 3) * Eigen::Scaling(0.5));
  return {
      {"identity", std::make_shared<IdentityMapping>(), Random(1).points(12)},
      {"barycentric", std::make_shared<BarycentricMapping>(lattice.embedding), lattice.nodes},
      {"parametric", std::make_shared<ParametricMapping>(parametric), parametric.nodes_of(figure.values)}};
}

}  // namespace

TEST_CASE("Subdividing shortens the edges and leaves the shape as it was") {
  const Mesh coarse = GENERATE(box(1.6, 1, 0.6), box(3, 0.02, 0.5));
  const Mesh fine = subdivide(coarse, 0.2);
  CHECK(longest_edge(fine) <= 0.2);
  CHECK(longest_edge(fine) > 0.1);
  CHECK(is_watertight(fine));
  CHECK(area_of(fine) == Approx(area_of(coarse)));
  CHECK(volume_of(fine) == Approx(volume_of(coarse)));
}

TEST_CASE("Simplifying a ball meets the budget and stays on the sphere") {
  const Mesh simple = simplify(ball(1, 16), 800);
  CHECK(simple.triangles.size() <= 800);
  CHECK(simple.triangles.size() > 500);
  CHECK(is_watertight(simple));
  CHECK(largest_distance(simple.vertices, simple.vertices.colwise().normalized()) < 0.01);
  CHECK_THAT(volume_of(simple), WithinRel(4 * pi / 3, 0.03));
}

TEST_CASE("Simplifying keeps the corners of a box") {
  const Mesh coarse = moved(box(1.6, 1, 0.6), Random(1).rotation(), {5, 6, 7});
  const Mesh simple = simplify(subdivide(coarse, 0.07), 500);
  CHECK_THAT(volume_of(simple), WithinRel(volume_of(coarse), 0.02));
  for (const auto& corner : coarse.vertices.colwise()) {
    CHECK((closest_on_mesh(corner, simple).at.of(simple.vertices) - corner).norm() < 0.02);
  }
}

TEST_CASE("Simplifying leaves alone a surface that is within the budget") {
  CHECK(volume_of(simplify(box(1, 2, 3), 12)) == Approx(6));
}

TEST_CASE("A lattice is connected, holds every vertex, and has the solid's volume") {
  Random random(GENERATE(1, 2));
  const Mesh solid =
      moved(GENERATE(box(1.6, 1, 0.6), box(2, 1, 0.05), ball(1, 4), arch()), random.rotation(), {1, 2, 3});
  const Lattice lattice = enclose(solid, 300);
  CHECK(lattice.nodes.cols() <= 300);
  CHECK(lattice.nodes.cols() > 180);
  CHECK(is_connected(lattice));
  CHECK_THAT(material_volume(lattice), WithinRel(volume_of(solid), 0.1));

  CHECK(largest_distance(BarycentricMapping(lattice.embedding).vertices(lattice.nodes), solid.vertices) <
        1e-9);
  CHECK(std::ranges::all_of(lattice.embedding, [](const Stencil& vertex) {
    return std::ranges::all_of(vertex, [](const Stencil::Term& term) { return term.weight > -1e-9; });
  }));
}

TEST_CASE("The tetrahedra of a lattice meet face to face") {
  const Lattice lattice = enclose(box(3, 2, 1), 100);
  std::map<std::set<int>, double> unshared_faces;
  for (const auto& [a, b, c, d] : lattice.tetrahedra) {
    for (const Triangle& face :
         {Triangle{a, b, c}, Triangle{a, b, d}, Triangle{a, c, d}, Triangle{b, c, d}}) {
      if (const std::set<int> corners(face.begin(), face.end()); unshared_faces.erase(corners) == 0) {
        unshared_faces[corners] = area_vector(face, lattice.nodes).norm();
      }
    }
  }
  double outer_area = 0;
  for (const auto& face : unshared_faces) {
    outer_area += face.second;
  }
  CHECK_THAT(outer_area, WithinRel(area_of(box(3, 2, 1)), 0.02));
}

TEST_CASE("Every mapping conforms") {
  const MappingCase tested = GENERATE(from_range(all_mappings()));
  CAPTURE(tested.name);
  const Mapping& mapping = *tested.mapping;
  Random random(1);
  const Points nodes = tested.nodes + random.points(tested.nodes.cols(), 0.1);
  const Points vertices = mapping.vertices(nodes);

  SECTION("its Jacobian agrees with finite differences") {
    constexpr double step = 1e-5;
    const auto any_vertex = [&] { return random.below(static_cast<int>(vertices.cols())); };
    for (int trial = 0; trial < 20; ++trial) {
      const Stencil point{{any_vertex(), 0.2}, {any_vertex(), -0.7}, {any_vertex(), 1.5}};
      const Points motion = random.points(nodes.cols());
      const Points change = mapping.vertices(nodes + step * motion) - mapping.vertices(nodes - step * motion);
      Vector3d expected = mapping.on_nodes(point).of(motion);
      if (const Eigen::MatrixXd dense = mapping.dense_jacobian(nodes); dense.size() > 0) {
        const Eigen::VectorXd all = inner_products(dense.transpose(), flat(motion));
        expected = point.of(Points::Map(all.data(), 3, vertices.cols()));
      }
      CHECK((expected - point.of(change) / (2 * step)).norm() < 1e-7);
    }
  }
  SECTION("the vertices follow a rigid motion") {
    const Matrix3d turn = random.rotation();
    const Vector3d shift = random.point();
    CHECK(largest_distance(
              mapping.vertices(mapping.moved(nodes, Eigen::Translation3d(shift) * Eigen::Quaterniond(turn))),
              moved(vertices, turn, shift)) < (tested.name == "parametric" ? 0.02 : 1e-12));
  }
}

TEST_CASE("A rope through points on an arc passes through them, and has the arc's length") {
  const Points markers = circle(1, 16).leftCols(9);
  std::vector<int> places;
  const Mesh rope = rope_through(markers, 0.05, places);
  CHECK(largest_distance(rope.vertices(Eigen::indexing::all, places), markers) < 1e-12);
  CHECK(length_of(rope) == Approx(pi).epsilon(0.002));
}

}  // namespace limber::test
