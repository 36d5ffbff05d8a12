#include "physics/energies/twist.hpp"

#include <limber/physics/simulator.hpp>

#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

std::array<Gripper, 2> at_both_ends(const Points& nodes) {
  return {Gripper{0, nodes.leftCols<1>(), Eigen::Quaterniond::Identity()},
          {1, nodes.rightCols<1>(), Eigen::Quaterniond::Identity()}};
}

TEST_CASE("twist has the energy of a torsion bar through whole turns, and the slope of that energy") {
  Points nodes = straight_rope(12, 0.55).vertices;
  std::array<Gripper, 2> hands = at_both_ends(nodes);
  physics::Twist twist(hands, {0, 10}, nodes);
  for (int rad = 1; rad <= 8; ++rad) {
    hands[1].orientation = Eigen::AngleAxisd(rad, Vector3d::UnitX());
    twist = twist.under(hands, 3);
    twist.follow(nodes);
  }
  physics::Linearisation unused(12);
  CHECK_THAT(twist.linearise(nodes, unused), WithinRel(3 * 8 * 8 / (2 * 0.5), 1e-9));

  for (int node = 2; node < 10; ++node) {
    nodes.col(node) += 0.01 * Vector3d(0, std::cos(node), std::sin(1.3 * node));
  }
  physics::Linearisation terms(12);
  twist.linearise(nodes, terms);
  for (int index = 6; index < 30; ++index) {
    Points nudge = Points::Zero(3, 12);
    nudge(index) = 1e-6;
    CHECK_THAT((twist.linearise(nodes + nudge, unused) - twist.linearise(nodes - nudge, unused)) / 2e-6,
               WithinAbs(terms.gradient()(index), 1e-3));
  }
}

TEST_CASE("a slack rope that is twisted leaves its plane, to the side that the sense of the twist decides") {
  const double sense = GENERATE(-1.0, 0.0, 1.0);
  const Mesh rope = straight_rope(31, 0.3);
  const std::array<Gripper, 2> first = at_both_ends(rope.vertices);
  Setup setup{rope, {.gravity = {0, 0, -9.81}}, {{first[0], first[1]}}};
  Simulator simulator(setup, typical_material("rope"));
  for (int step = 1; step <= 80; ++step) {
    setup.handling.grippers[1].position.x() -= step <= 30 ? 0.003 : 0;
    setup.handling.grippers[1].orientation =
        Eigen::AngleAxisd(0.1 * sense * std::max(step - 30, 0), Vector3d::UnitX());
    simulator.advance(0.05, setup.handling);
  }
  const double skew_m = span_of({8, 22}, simulator.shape().vertices).y();
  // A right-handed twist coils a rope into a right-handed helix, which passes below its axis towards +y.
  CHECK((sense == 0 ? std::abs(skew_m) < 1e-4 : sense * skew_m > 0.01));
}

}  // namespace
}  // namespace limber::test
