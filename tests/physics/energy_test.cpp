#include <Eigen/Cholesky>

#include "physics/contact/contact.hpp"
#include "physics/energies/bending.hpp"
#include "physics/energies/constraints.hpp"
#include "physics/energies/continuum.hpp"
#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "physics/energies/modes.hpp"
#include "physics/energies/plate.hpp"
#include "physics/energies/snake.hpp"
#include "physics/energies/springs.hpp"
#include "physics/energies/stretch.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/curves.hpp"
#include "shapes/parametric/parametric_mapping.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/plugins.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

Matrix3d random_stiffness(Random& random) {
  const Matrix3d root = random.points(3);
  return root * root.transpose();
}

/// A system that keeps every block.
NewtonSystem full_system(const Points& nodes) {
  const auto count = static_cast<int>(nodes.cols());
  std::vector<Segment> couplings;
  for (int node = 1; node < count; ++node) {
    couplings.push_back({0, node});
  }
  return {count, couplings};
}

double value_of(const Energy& energy, const Points& nodes) {
  NewtonSystem system = full_system(nodes);
  return energy.linearise(nodes, system);
}

Points gradient_of(const Energy& energy, const Points& nodes) {
  NewtonSystem system = full_system(nodes);
  energy.linearise(nodes, system);
  return system.gradient();
}

/// The Newton step of an energy plus a spring from each node to its anchor.
Points step_of(const Energy& energy, const Points& nodes, const Points& anchors, double stiffness) {
  NewtonSystem system = full_system(nodes);
  energy.linearise(nodes, system);
  for (int node = 0; node < nodes.cols(); ++node) {
    system.add({{node, 1}}, stiffness * (nodes.col(node) - anchors.col(node)), in_all_directions(stiffness));
  }
  return system.solve();
}

/// An energy with stiffnesses near 1, over nodes about 1 apart.
struct EnergyCase {
  template <typename Term>
  EnergyCase(std::string label, Term term, Points nodes, bool is_internal)
      : name(std::move(label)), rest(std::move(nodes)), is_elastic(is_internal) {
    energy.add(std::move(term));
  }

  std::string name;
  EnergySum energy;
  Points rest;
  bool is_elastic;  ///< It depends on shape alone, and is zero at rest.
};

std::vector<EnergyCase> all_energies() {
  Random random(1);
  const Mesh rope = straight_rope(6, 5);
  Mesh sheet = flat_sheet(3, 3, 1);
  sheet.vertices.topRows<2>() += random.points(9, 0.2).topRows<2>();
  const Points corners = to_points({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}});
  const StretchLaw law{.tension_n = 3, .compression_n = 1, .strain_limit = 0.05, .beyond_limit_n = 8};
  const Stencil gap{{0, 0.4}, {1, 0.6}, {4, -1}};
  const Springs springs({{{{2, 1}}, random.point(), random_stiffness(random)},
                         {gap, random.point(), only_along(Vector3d::UnitY(), 2)}});
  const ContactEnergy contacts({{{{2, 1}}, Vector3d::UnitZ(), 0.1, 5}, {gap, Vector3d(0, 0.6, 0.8), 0.2, 3}},
                               rope.vertices, 0.5, 0.01);
  const Spline loop(corners, true, {0.3, 0.6, 2});
  static const ParametricMapping mapping(fourier_curve(loop_mesh(circle(1, 12))),
                                         Eigen::Affine3d::Identity());
  static const std::vector<Spring> on_vertices{{gap, random.point(), random_stiffness(random)},
                                               {{{2, 1}}, random.point(), random_stiffness(random)}};
  const std::vector<Simplex> solid = simplices_of({corners, {}, {}, {{0, 1, 2, 3}, {2, 1, 3, 4}}}, {1, 0.5});
  const auto gauged = [&](Constraint constraint, std::size_t count) {
    ConstraintEnergy terms(constraint, count);
    terms.add({{1, 2, 3, 4}, terms.read({1, 2, 3, 4}, corners), 2});
    return terms;
  };
  const Mesh cube = box(1, 1, 1);
  const FloatingFrame frame(corners, Eigen::VectorXd::Ones(5));
  const Eigen::MatrixXd rigid = frame.rigid_motions(frame.pose_of(corners));
  Eigen::MatrixXd bent = random.points(10).reshaped(15, 2);
  bent -= rigid * (rigid.transpose() * rigid).llt().solve(rigid.transpose() * bent);
  const auto own = std::make_shared<FixedSprings>(
      std::vector<plugin::Spring>{{{{0, 0.3}, {3, 0.7}}, random.point(), random_stiffness(random)}});
  static const Model plugged = with_plugins(model_with(thin_body(rope, {.mass_kg = 1, .stretch = {}})),
                                            {.energies = {own}}, odd_space());
  return {
      {"a plug-in", plugged.body.elasticity, rope.vertices, false},
      {"springs through a dense mapping", MappedSprings(mapping, on_vertices), random.points(5), false},
      {"snake", SnakeEnergy(loop, 2, 0.5), loop.fit(corners), false},
      {"stretch", Stretch(links_along(links_of(sheet)), sheet.vertices, law), sheet.vertices, true},
      {"bending of a rod", Bending(hinges_of(rope), 2, 0.5), rope.vertices, true},
      {"bending of a sheet", Bending(hinges_of(sheet), 2, 0.5), sheet.vertices, true},
      {"corotational", Continuum(solid, Law::corotational, {10, 0.3}), corners, true},
      {"linear", Continuum(solid, Law::linear, {10, 0.3}), corners, false},
      {"neo-Hookean, stiffening", Continuum(solid, Law::neo_hookean, {10, 0.3, 5}), corners, true},
      {"finite volumes, softening", Continuum(solid, Law::finite_volume, {10, 0.3, -5}), corners, true},
      {"metric of a solid", Continuum(solid, Law::metric, {10, 0.3}), corners, true},
      {"metric of a sheet", Continuum(simplices_of(sheet), Law::metric, {10, 0.3}), sheet.vertices, true},
      {"metric of a rope", Continuum(simplices_of(rope), Law::metric, {10, 0.3}), rope.vertices, true},
      {"strain limit of a solid", StrainLimit(solid, 0.001, 10), corners, true},
      {"strain limit of a sheet", StrainLimit(simplices_of(sheet), 0.001, 10), sheet.vertices, true},
      {"a curved rod", Bending({{{{0, 1}, {1, -2}, {2, 1}}, 1, std::sqrt(5.0)}}, 2, 1e3), corners, true},
      {"buckling", Stretch(links_along(rope.segments), rope.vertices, {3, 1, 0, 0, false, 0.1}),
       rope.vertices, true},
      {"bonds", Stretch(links_along(rope.segments), rope.vertices, {3, 3, 0, 0, true}), rope.vertices, true},
      {"area", gauged(constraint_area, 3), corners, true},
      {"volume", gauged(constraint_volume, 4), corners, true},
      {"flat plates", FlatPlates(sheet, plates_of(sheet, 0.3), 2), sheet.vertices, true},
      {"curvature", Curvature(cube, plates_of(cube, 0.3), 2, 1), cube.vertices, true},
      {"fluid", EnclosedFluid(cube, 3), cube.vertices, true},
      {"in a floating frame", DenseElasticity(frame, bent * bent.transpose()), corners, true},
      {"modal", ModalElasticity(std::make_shared<Modes>(frame, bent), Eigen::Vector2d(2, 3)), corners, true},
      {"inertia", Inertia(frame.weights(), corners, 0.5), corners, false},
      {"springs", springs, rope.vertices, false},
      {"contact", contacts, rope.vertices, false}};
}

}  // namespace

TEST_CASE("The Newton step is that of a dense Cholesky factorisation") {
  Random random(GENERATE(range(0, 30)));
  const int count = 1 + random.below(25);
  std::vector<Segment> couplings(random.below(2 * count));
  for (Segment& pair : couplings) {
    pair = {random.below(count), random.below(count)};
  }
  NewtonSystem system(count, couplings);

  // The second pass finds the factor of the first in the system's memory.
  for (const double scale : {1.0, 2.5}) {
    Eigen::MatrixXd hessian = Eigen::MatrixXd::Zero(3 * count, 3 * count);
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(3 * count);
    const auto add_to_both = [&](const Stencil& at, const Matrix3d& stiffness) {
      const Vector3d force = random.point();
      system.add(at, force, stiffness);
      for (const auto& row : at) {
        gradient.segment<3>(3 * row.index) += scale * row.weight * force;
        for (const auto& column : at) {
          hessian.block<3, 3>(3 * row.index, 3 * column.index) +=
              scale * row.weight * column.weight * stiffness;
        }
      }
    };
    system.clear();
    system.set_scale(scale);
    for (int node = 0; node < count; ++node) {
      add_to_both({{node, 1}}, in_all_directions(1));
    }
    for (const auto& [a, b] : couplings) {
      const Stencil at{{a, random.between(-2, 2)}, {b, random.between(-2, 2)}};
      add_to_both(at, random_stiffness(random));
      if (a != b) {
        const Matrix3d lopsided = random.points(3, 0.03);
        system.add_block(a, b, lopsided);
        hessian.block<3, 3>(3 * a, 3 * b) += scale * lopsided;
        hessian.block<3, 3>(3 * b, 3 * a) += scale * lopsided.transpose();
      }
    }
    const Eigen::VectorXd expected = -hessian.llt().solve(gradient);
    CHECK(largest_distance(system.solve(), Points::Map(expected.data(), 3, count)) < 1e-9);
  }
}

TEST_CASE("A spring between uncoupled nodes leaves the minimum where it is") {
  const Points anchors = straight_rope(4, 3).vertices;
  const Springs springs({{{{0, 1}, {3, -1}}, Vector3d::Zero(), in_all_directions(1)}});
  Points nodes = anchors;
  NewtonSystem system(4, chain(4));
  for (int iteration = 0; iteration < 60; ++iteration) {
    system.clear();
    springs.linearise(nodes, system);
    for (int node = 0; node < 4; ++node) {
      system.add({{node, 1}}, nodes.col(node) - anchors.col(node), in_all_directions(1));
    }
    nodes += system.solve();
  }
  // Three equal springs in a row share the distance equally.
  CHECK(nodes(0, 0) == Approx(1));
  CHECK(nodes(0, 3) == Approx(2));
}

TEST_CASE("An ensemble is multiplied and solved for as by a dense matrix") {
  Random random(GENERATE(range(0, 10)));
  const int count = 2 + random.below(20);
  std::vector<Segment> couplings(count);
  for (int node = 0; node < count; ++node) {
    couplings[node] = {node, (node + 1 + random.below(count - 1)) % count};
  }
  NewtonSystem system(count, couplings);
  Eigen::MatrixXd hessian = Eigen::MatrixXd::Identity(3 * count, 3 * count);
  for (const auto& [a, b] : couplings) {
    const Matrix3d stiffness = random_stiffness(random);
    system.add({{a, 1}}, Vector3d::Zero(), 1);
    system.add({{a, 1}, {b, -1}}, Vector3d::Zero(), stiffness);
    for (const auto& [row, column] : {Segment{a, a}, {b, b}, {a, b}, {b, a}}) {
      hessian.block<3, 3>(3 * row, 3 * column) += (row == column ? 1 : -1) * stiffness;
    }
  }
  const Eigen::MatrixXd columns =
      random.points(count * Ensemble::ColsAtCompileTime).reshaped(3 * count, Eigen::AutoSize);
  const Ensemble ensemble = columns.cast<float>();
  const auto is_near = [](const Ensemble& found, const Eigen::MatrixXd& expected) {
    return found.cast<double>().isApprox(expected, 1e-5);
  };
  CHECK(is_near(system.times(ensemble), hessian * columns));
  REQUIRE(system.factorise());
  const Eigen::LLT<Eigen::MatrixXd> factor(hessian);
  CHECK(is_near(system.forward_substituted(ensemble), factor.matrixL().solve(columns)));
  CHECK(is_near(system.back_substituted(ensemble), factor.matrixU().solve(columns)));
}

TEST_CASE("A system without a minimum takes no step") {
  NewtonSystem system(1, {});
  SECTION("a saddle") {
    system.add({{0, 1}}, {1, 1, 1}, Vector3d(1, -1, 1).asDiagonal());
  }
  SECTION("a force that is not a number") {
    system.add({{0, 1}}, {1, std::nan(""), 1}, in_all_directions(1));
  }
  CHECK(system.solve().isZero());
}

TEST_CASE("Every energy conforms") {
  const EnergyCase tested = GENERATE(from_range(all_energies()));
  const double distortion = GENERATE(0.02, 0.3, 2.0);  // The last turns elements inside out.
  const int seed = GENERATE(1, 2, 3);
  CAPTURE(tested.name, distortion, seed);
  const Energy& energy = tested.energy;
  const Points& rest = tested.rest;
  Random random(seed);
  const Points nodes = rest + random.points(rest.cols(), distortion);
  const Points gradient = gradient_of(energy, nodes);

  SECTION("its gradient agrees with finite differences") {
    constexpr double step = 1e-6;
    Points differences = gradient;
    for (int i = 0; i < nodes.size(); ++i) {
      Points nudge = Points::Zero(3, nodes.cols());
      nudge(i) = step;
      differences(i) = (value_of(energy, nodes + nudge) - value_of(energy, nodes - nudge)) / (2 * step);
    }
    CHECK(largest_distance(gradient, differences) < 1e-5 * gradient.norm());
  }
  SECTION("its Hessian is positive semi-definite") {
    // Otherwise the faintest springs would not make it definite, and the step would be zero.
    CHECK(step_of(energy, nodes, nodes, 1e-8).cwiseProduct(gradient).sum() < 0);
  }
  SECTION("its Hessian is exact at rest") {
    constexpr double nudge = 1e-6;
    const Points anchors = rest + gradient_of(energy, rest);  // With these, rest is the minimum.
    const Points nudged = rest + random.points(rest.cols(), nudge);
    CHECK(largest_distance(nudged + step_of(energy, nudged, anchors, 1), rest) < 1e-3 * nudge);
  }
  if (tested.is_elastic) {
    SECTION("rigid motion costs nothing") {
      const Matrix3d turn = random.rotation();
      const Vector3d shift = random.point(10);
      CHECK(value_of(energy, moved(rest, turn, shift)) < 1e-13);
      CHECK(value_of(energy, moved(nodes, turn, shift)) == Approx(value_of(energy, nodes)));
    }
  }
}

TEST_CASE("A rod bent into an arc stores half its rigidity times curvature squared along its length") {
  constexpr double curvature = 2;
  constexpr int count = 101;
  const Mesh rod = straight_rope(count, 1);
  Points arc = rod.vertices;
  for (auto point : arc.colwise()) {
    point = Vector3d(std::sin(curvature * point.x()), std::cos(curvature * point.x()), 0) / curvature;
  }
  CHECK_THAT(value_of(Bending(hinges_of(rod), 3, 1e3), arc), WithinRel(3 * curvature * curvature / 2, 0.02));
}

TEST_CASE("A snake on a circle has the energy of its length and of its curvature") {
  constexpr double radius = 30;
  const Points outline = circle(radius, 500);
  const Spline spline(outline, true, {1, 3, 8});
  const Points nodes = spline.fit(outline);
  CHECK_THAT(value_of(SnakeEnergy(spline, 3, 0), nodes), WithinRel(3 * pi * radius, 1e-3));
  CHECK_THAT(value_of(SnakeEnergy(spline, 0, 3), nodes), WithinRel(3 * pi / radius, 1e-3));
}

}  // namespace limber::test
