#include <limber/control/soft_robot.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"

#ifdef LIMBER_HAS_INVERSE_SOLVER
#include <limber/control/inverse.hpp>

#include "simulation/trials/circling.hpp"
#endif

namespace limber::test {
namespace {

using Eigen::Vector3d;
using Eigen::VectorXd;

constexpr double bar_m = 0.08;
constexpr double side_m = 0.02;
constexpr double modulus_pa = 1e5;

Plane beyond(double x_m) {
  return {-Vector3d::UnitX(), -x_m};
}

/// A bar along x with no Poisson's ratio. It is clamped at 0, and its tip is in a rigid cap.
RobotDesign bar_robot() {
  RobotDesign design{block_of({0, -side_m / 2, -side_m / 2}, {bar_m, side_m, side_m}, {8, 2, 2}),
                     typical_material("solid")};
  design.material.stiffness = modulus_pa;
  design.material.poisson_ratio = 0;
  design.world.pinned = {Plane{Vector3d::UnitX(), 0}};
  design.rigid_parts = {beyond(bar_m)};
  design.tips = Vector3d(bar_m, 0, 0);
  return design;
}

Actuator cable_at(double y_m, double z_m) {
  const Points guides = resample(to_points({{0.01, y_m, z_m}, {bar_m, y_m, z_m}}), 8);
  return {Cable{{-0.01, y_m, z_m}, guides}, {0, 10}};
}

VectorXd one(double setting) {
  return VectorXd::Constant(1, setting);
}

TEST_CASE("a cable shortens a bar by Hooke's law, but for its rigid part") {
  const double rigid_m = GENERATE(0.0, 0.03);
  RobotDesign design = bar_robot();
  design.rigid_parts = {beyond(bar_m - rigid_m)};
  design.actuators = {cable_at(0, 0)};
  SoftRobot robot(design);
  robot.actuate(one(0.4));
  const double shortening_m = 0.4 * (bar_m - rigid_m) / (modulus_pa * side_m * side_m);
  CHECK_THAT(bar_m - robot.tips()(0), WithinRel(shortening_m, 0.01));
  CHECK_THAT(robot.answers()[0], WithinRel(shortening_m, 0.01));
}

TEST_CASE("a chamber that is the whole of a free body swells it by the bulk modulus") {
  RobotDesign design = bar_robot();
  design.world = {};
  design.rigid_parts.clear();
  design.material.poisson_ratio = 0.3;
  design.actuators = {{Chamber{design.shape}, {0, 1e4}}};
  SoftRobot robot(design);
  robot.actuate(one(200));
  const double growth_m3 = bar_m * side_m * side_m * 200 * 3 * (1 - 2 * 0.3) / modulus_pa;
  CHECK_THAT(robot.answers()[0], WithinRel(growth_m3, 0.01));
  CHECK_THAT(volume_of(robot.shape()) - volume_of(design.shape), WithinRel(growth_m3, 0.01));
}

/// The bar, swung about y at its root.
RobotDesign swung_bar() {
  RobotDesign design = bar_robot();
  design.world = {.gravity = {0, 0, -9.81}};
  design.material.stiffness = 1e7;
  design.actuators = {
      {Motor{Plane{Vector3d::UnitX(), 0.01}, Vector3d::Zero(), Vector3d::UnitY()}, {-1.4, 1.4}}};
  return design;
}

TEST_CASE("a motor turns its part, and bears the moment of the weight") {
  const RobotDesign design = swung_bar();
  SoftRobot robot(design);
  robot.actuate(one(-1));
  CHECK((robot.tips() - bar_m * Vector3d(std::cos(1), 0, std::sin(1))).norm() < 1e-4);
  const double weight_n = 9.81 * design.material.density * bar_m * side_m * side_m;
  CHECK_THAT(robot.answers()[0], WithinRel(-weight_n * bar_m / 2 * std::cos(1), 0.02));
}

/// A finger that three cables bend.
RobotDesign finger() {
  RobotDesign design = bar_robot();
  design.rigid_parts = {beyond(0.06)};
  design.actuators = {cable_at(0, 0.008), cable_at(0.007, -0.004), cable_at(-0.007, -0.004)};
  return design;
}

TEST_CASE("a rigid part keeps its shape however far the body bends") {
  const RobotDesign design = finger();
  SoftRobot robot(design);
  robot.actuate(Vector3d(6, 0, 0));
  REQUIRE(robot.tips()(2) > 0.015);
  const Points& before = design.shape.vertices;
  const Points after = robot.shape().vertices;
  const int last = static_cast<int>(before.cols()) - 1;
  for (int vertex = 0; vertex < last; ++vertex) {
    if (before(0, vertex) > 0.059) {
      CHECK_THAT(span_of({vertex, last}, after).norm(),
                 WithinAbs(span_of({vertex, last}, before).norm(), 1e-10));
    }
  }
}

TEST_CASE("with no actuators and no rigid parts a robot sags as the simulator has it") {
  RobotDesign design = bar_robot();
  design.rigid_parts.clear();
  design.world.gravity = {0, 0, -200};
  Simulator simulator({design.shape, design.world}, design.material, {.integrator = "static"});
  simulator.advance(1);
  REQUIRE(mean_distance(simulator.shape().vertices, design.shape.vertices) > 1e-3);
  CHECK(mean_distance(SoftRobot(design).shape().vertices, simulator.shape().vertices) < 1e-5);
}

TEST_CASE("corrections bring the twin's tip to where the real one is seen") {
  SoftRobot twin(finger());
  const Vector3d seen = twin.tips() + Vector3d(0, 0.004, -0.002);
  twin.correct(seen, 0.5);
  CHECK_THAT((twin.tips() - seen).norm(), WithinRel(std::hypot(0.002, 0.001), 0.05));
  for (int round = 0; round < 8; ++round) {
    twin.correct(seen, 1);
  }
  CHECK((twin.tips() - seen).norm() < 2e-5);
}

TEST_CASE("a robot that cannot be is refused with its cause") {
  const auto refusal = [](auto spoil) {
    RobotDesign design = finger();
    spoil(design);
    return input_error([&] { const SoftRobot robot(design); });
  };
  CHECK_THAT(refusal([](RobotDesign& design) { design.tips(0) = 1; }), ContainsSubstring("not in the robot"));
  CHECK_THAT(refusal([](RobotDesign& design) { design.rigid_parts.emplace_back(beyond(0.07)); }),
             ContainsSubstring("overlap"));
  CHECK_THAT(refusal([](RobotDesign& design) { design.rigid_parts = {beyond(1)}; }),
             ContainsSubstring("too few"));
  CHECK_THAT(refusal([](RobotDesign& design) { design.actuators[0].setting = {}; }),
             ContainsSubstring("range"));
  CHECK_THAT(refusal([](RobotDesign& design) { design.actuators[0].setting.least = -1; }),
             ContainsSubstring("push"));
  CHECK_THAT(refusal([](RobotDesign& design) { design.material.physics = "modal"; }),
             ContainsSubstring("physics"));
  CHECK_THAT(refusal([](RobotDesign& design) {
               design.world = {.gravity = {0, 0, -9.81}};
             }),
             ContainsSubstring("equilibrium"));

  SoftRobot robot(finger());
  CHECK_THAT(input_error([&] { robot.actuate(Vector3d(1, 11, 0)); }), ContainsSubstring("actuator 1"));
  CHECK(robot.settings().isZero());
}

#ifdef LIMBER_HAS_INVERSE_SOLVER
TEST_CASE("the inverse solver finds the settings that gave a tip its place") {
  RobotDesign design = finger();
  VectorXd settings = Vector3d(3, 0.5, 1.5);
  SECTION("of cables") {}
  SECTION("of a motor") {
    design = swung_bar();
    settings = one(0.9);
  }
  SECTION("of a chamber") {
    design.actuators = {{Chamber{block_of({0, -0.01, 0}, {0.06, 0.02, 0.01}, {6, 2, 1})}, {0, 3e4}}};
    settings = one(8e3);
  }
  SoftRobot forward(design);
  SoftRobot robot = forward;
  forward.actuate(settings);
  REQUIRE((forward.tips() - robot.tips()).norm() > 0.003);
  CHECK(reach_for(robot, forward.tips()) < 3e-5);
  CHECK((robot.settings() - settings).norm() < 0.02 * settings.norm());
}

TEST_CASE("the inverse solver stops at each kind of limit") {
  RobotDesign design = finger();
  design.actuators.resize(1);
  const Vector3d far(0.06, 0, 0.04);
  SECTION("a setting's") {
    design.actuators[0].setting.most = 2;
    SoftRobot robot(design);
    CHECK(reach_for(robot, far) > 0.01);
    CHECK_THAT(robot.settings()[0], WithinAbs(2, 1e-6));
    CHECK(robot.settings()[0] <= 2);
  }
  SECTION("an answer's") {
    design.actuators[0].answer.most = 0.005;
    SoftRobot robot(design);
    reach_for(robot, far);
    CHECK_THAT(robot.answers()[0], WithinAbs(0.00495, 0.00005));
  }
  SECTION("an obstacle") {
    design.world.obstacles = {Plane{-Vector3d::UnitZ(), -0.015}};
    SoftRobot robot(design);
    reach_for(robot, far);
    CHECK_THAT(robot.shape().vertices.row(2).maxCoeff(), WithinAbs(0.015, 2e-4));
  }
}

TEST_CASE("the inverse solver makes use of a contact") {
  RobotDesign design = swung_bar();
  design.material.stiffness = modulus_pa;
  design.world.obstacles = {Capsule{{0.04, -1, -0.02}, {0.04, 1, -0.02}, 0.005}};
  SoftRobot forward(design);
  forward.actuate(one(0.25));
  SoftRobot robot = forward;
  forward.actuate(one(0.45));
  REQUIRE(forward.tips()(2) > robot.tips()(2) + 0.001);  // The root turns down, and levers the tip up.
  CHECK(reach_for(robot, forward.tips()) < 1e-4);
  CHECK_THAT(robot.settings()[0], WithinAbs(0.45, 0.02));
}

TEST_CASE("the tracker keeps the tripod's tip on its circle") {
  const auto worst_share = [](bool is_corrected) {
    const simulation::CirclingOutcome outcome = simulation::circle({2, 40, is_corrected});
    CHECK(outcome.limits_broken == 0);
    return std::ranges::max(outcome.errors_m) / outcome.size_m;
  };
  const double corrected = worst_share(true);
  CHECK(corrected < 0.02);
  CHECK(corrected < worst_share(false) / 2);
}
#endif

}  // namespace
}  // namespace limber::test
