#include <limber/control/pinch.hpp>
#include <numbers>

#include "control/pinch/sphere_tree.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/query/closest.hpp"
#include "simulation/trials/pinching.hpp"
#include "tests/catch.hpp"
#include "tests/common/random.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

PinchDesign brick() {
  PinchDesign design{block_of({-0.03, -0.01, -0.02}, {0.06, 0.02, 0.04}, {6, 2, 4}), 0.08};
  design.gravity = {0, 0, -9.81};
  return design;
}

Fingers across_brick(const Pinch& pinch, double x_m, double grip_n) {
  return pinch.fingers_at({x_m, -1, 0}, {x_m, 1, 0}, grip_n);
}

/// How far a corner has gone after the weight has been eased on and has acted for a while.
double creep_m(const PinchDesign& design, double x_m, double grip_n) {
  Pinch pinch(design);
  const Fingers fingers = across_brick(pinch, x_m, grip_n);
  for (int step = 0; step < 1500; ++step) {
    pinch.step(1e-3, fingers, {-std::max(1 - step / 500.0, 0.0) * design.mass_kg * design.gravity});
  }
  const Vector3d corner = design.shape.vertices.col(0);
  return (pinch.pose() * corner - corner).norm();
}

GraspVerdict quality_on(const PinchDesign& design, double x_m, double grip_n) {
  Pinch pinch(design);
  pinch.step(1e-6, across_brick(pinch, x_m, grip_n));
  return pinch.verdict();
}

TEST_CASE("the spheres find the nearest point that trying every triangle does") {
  Random random(1);
  Mesh lump = block_of(Vector3d::Constant(-1), Vector3d::Constant(2), {5, 5, 5});
  lump.vertices += random.points(lump.vertices.cols(), 0.05);
  const SphereTree tree(lump);
  for (int sample = 0; sample < 100; ++sample) {
    const Vector3d point = random.point(1.6);
    const SphereTree::Nearest nearest = tree.nearest_to(point);
    CHECK((nearest.point - closest_on_mesh(point, lump).at.of(lump.vertices)).norm() < 1e-9);
    if (const double out = point.cwiseAbs().maxCoeff() - 1; std::abs(out) > 0.1) {
      CHECK(nearest.distance_m * out > 0);
    }
  }
}

TEST_CASE("a pinch gives way at Coulomb's loads, and swings without torsional friction") {
  const simulation::PinchingOutcome outcome = simulation::try_pinches();
  CHECK_THAT(outcome.slip_n.simulated, WithinRel(2 * 0.8 * 4, 0.01));
  CHECK_THAT(outcome.twist_n_m.simulated, WithinRel(outcome.twist_n_m.by_coulomb, 0.01));
  CHECK(outcome.with_torsion.verdict.holds);
  CHECK(std::ranges::max(outcome.with_torsion.angles_rad) < 0.1);
  CHECK_FALSE(outcome.without_torsion.verdict.least_grip_n);
  CHECK(std::ranges::max(outcome.without_torsion.angles_rad) > 2.5);
}

TEST_CASE("the least grip is that under which the object gets away") {
  const PinchDesign design = brick();
  const double x_m = GENERATE(0.0, 0.004, 0.015);
  const double least_n = quality_on(design, x_m, 1).least_grip_n.value();
  if (x_m == 0) {
    CHECK_THAT(least_n, WithinRel(design.mass_kg * 9.81 / (2 * design.friction), 1e-4));
  }
  CHECK(quality_on(design, x_m, 1.01 * least_n).holds);
  CHECK_FALSE(quality_on(design, x_m, 0.99 * least_n).holds);
  CHECK(creep_m(design, x_m, 0.95 * least_n) > 2 * creep_m(design, x_m, 1.05 * least_n));
}

TEST_CASE("no grip holds a wedge that is steeper than its friction") {
  PinchDesign design = brick();
  design.gravity.setZero();
  design.shape.vertices.row(1).array() *= 1 + 30 * design.shape.vertices.row(2).array();  // A slope of 0.3.
  design.friction = GENERATE(0.28, 0.32);
  Pinch pinch(design);
  pinch.step(1e-6, pinch.fingers_at({0, -0.01, 0}, {0, 0.01, 0}, 2));
  CHECK(pinch.verdict().holds == (design.friction > 0.3));
}

TEST_CASE("the object dents by its share of Hertz's depth, and only near the fingers") {
  PinchDesign design = brick();
  design.gravity.setZero();
  design.young_modulus_pa = design.finger_modulus_pa;
  Pinch pinch(design);
  pinch.step(1e-3, across_brick(pinch, 0, 2));
  const double modulus_pa = design.finger_modulus_pa / 2 / (1 - 0.45 * 0.45);
  const double depth_m = std::cbrt(9 * 2 * 2 / (16 * modulus_pa * modulus_pa * design.finger_radius_m));
  CHECK_THAT(pinch.contacts()[0].force_n.y(), WithinRel(2, 1e-6));
  const Eigen::RowVectorXd dents_m = (pinch.shape().vertices - design.shape.vertices).colwise().norm();
  CHECK_THAT(dents_m.maxCoeff(), WithinRel(depth_m / 2, 0.1));
  CHECK(dents_m[0] < 0.01 * depth_m);
}

TEST_CASE("fingers carry and turn the object, however light and stiff it is") {
  PinchDesign design = brick();
  design.mass_kg = GENERATE(0.08, 1e-4);
  design.young_modulus_pa = 1e10;
  Pinch pinch(design);
  const Fingers first = across_brick(pinch, 0, 5);
  Eigen::Isometry3d hand = Eigen::Isometry3d::Identity();
  for (int step = 0; step <= 700; ++step) {
    const double share = (1 - std::cos(std::numbers::pi * std::min(step / 500.0, 1.0))) / 2;
    hand =
        Eigen::Translation3d(0, 0, 0.1 * share) * Eigen::AngleAxisd(share, Vector3d(1, 2, 0.5).normalized());
    const Eigen::Quaterniond turn(hand.linear());
    pinch.step(1e-3, {{{0, hand * first[0].position, turn}, {1, hand * first[1].position, turn}}});
  }
  CHECK((pinch.pose().translation() - hand.translation()).norm() < 5e-4);
  CHECK(Eigen::AngleAxisd(pinch.pose().linear() * hand.linear().transpose()).angle() < 0.02);
}

TEST_CASE("with no finger on it the object is a rigid body") {
  const PinchDesign design = brick();
  Pinch pinch(design);
  const Fingers away{{{0, {1, 0, 0}}, {1, {2, 0, 0}}}};
  for (int step = 0; step < 500; ++step) {
    pinch.step(1e-3, away, {.torque_n_m = {0, 1e-4, 0}});
  }
  const double inertia = design.mass_kg * (0.06 * 0.06 + 0.04 * 0.04) / 12;
  CHECK_THAT(pinch.pose().translation().z(), WithinRel(-9.81 / 8, 0.005));
  CHECK_THAT(Eigen::AngleAxisd(pinch.pose().linear()).angle(), WithinRel(1e-4 / inertia / 8, 0.005));
  CHECK_FALSE(pinch.verdict().holds);
}

TEST_CASE("a pinch that cannot be is refused with its cause") {
  PinchDesign design = brick();
  Pinch pinch(design);
  CHECK_THAT(input_error([&] { pinch.step(1, across_brick(pinch, 0, 1)); }), ContainsSubstring("time step"));
  CHECK_THAT(input_error([&] { pinch.step(1e-3, {{{0, {NAN, 0, 0}}, {}}}); }), ContainsSubstring("finger"));
  design.mass_kg = 0;
  CHECK_THAT(input_error([&] { const Pinch weightless(design); }), ContainsSubstring("mass"));
  design.shape.triangles.pop_back();
  CHECK_THAT(input_error([&] { const Pinch open(design); }), ContainsSubstring("closed"));
}

}  // namespace
}  // namespace limber::test
