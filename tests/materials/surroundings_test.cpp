#include "core/numbers.hpp"
#include "shapes/query/box_tree.hpp"
#include "shapes/query/closest.hpp"
#include "tests/common/random.hpp"
#include "tests/materials/specimens.hpp"
#include "tests/rooms.hpp"

namespace limber::test {

using Eigen::Vector3d;

TEST_CASE("A hierarchy of boxes finds what trying all of them finds") {
  Random random(GENERATE(range(0, 10)));
  const auto random_box = [&] {
    return widened(Eigen::AlignedBox3d(random.point()), random.between(0, 0.4));
  };
  std::vector<Eigen::AlignedBox3d> boxes(random.below(100));
  std::ranges::generate(boxes, random_box);
  const Eigen::AlignedBox3d query = random_box();
  std::vector<int> visits(boxes.size());
  BoxTree(boxes).for_each_meeting(query, [&](int box) { ++visits.at(box); });
  for (std::size_t box = 0; box < boxes.size(); ++box) {
    CHECK(visits[box] == static_cast<int>(boxes[box].intersects(query)));
  }
}

TEST_CASE("A cloth that falls on any obstacle comes to rest on it") {
  const Volume obstacle =
      GENERATE(Volume(Plane{Vector3d::UnitZ(), 0.05}), Volume(Sphere{{0, 0, 0}, 0.05}),
               Volume(Capsule{{0, -1, 0.045}, {0, 1, 0.045}, 0.005}), Volume(box(0.1, 0.1, 0.1)));
  CAPTURE(obstacle.index());
  Material material = material_of("cloth");
  material.friction = 1;
  material.drag_per_s = 10;
  Simulator simulator({sheet_of({-0.1, -0.1, 0.1}, {0.2, 0, 0}, {0, 0.2, 0}, {11, 11}),
                       {.gravity = {0, 0, -g}, .obstacles = {obstacle}}},
                      material);
  simulator.advance(3);
  CHECK(simulator.shape().vertices(2, 60) == Approx(0.05 + material.thickness_m / 2).margin(0.003));
  CHECK(simulator.forces().obstacles.at(0).z() == Approx(0.04 * material.density * g).epsilon(0.03));
}

TEST_CASE("A solid of any stiffness slides as far as Coulomb's law says, in the default steps") {
  Material material = material_of("solid");
  material.stiffness = GENERATE(2e4, 1e8, 2e11);
  material.drag_per_s = 0;
  CAPTURE(material.stiffness);
  const Mesh shape = specimen(material);
  Simulator simulator({shape, {.gravity = {6, 0, -8}, .obstacles = {Plane{}}}}, material);
  simulator.advance(1);
  CHECK(mean_move(simulator, shape).x() == Approx((6 - material.friction * 8) / 2).epsilon(0.05));
}

TEST_CASE("What is dropped neither bounces high nor sinks in, and then presses with its weight") {
  Material material = material_of(GENERATE("rope", "cloth", "solid"));
  material.drag_per_s = 0;
  material.stiffness *= material.object == "solid" ? 1e6 : 1;
  const double step_s = GENERATE(0.0, 0.002);
  CAPTURE(material.object, step_s);
  Simulator simulator(
      {specimen(material), {.gravity = {0, 0, -g}, .obstacles = {Plane{Vector3d::UnitZ(), -0.3}}}}, material,
      {.step_s = step_s});
  simulator.advance(0.28);
  for (int frame = 0; frame < 20; ++frame) {
    simulator.advance(1 / 30.0);
    CHECK(simulator.shape().vertices.row(2).minCoeff() == Approx(-0.29).margin(0.012));
  }
  CHECK(simulator.forces().obstacles.at(0).z() == Approx(mass_of(material) * g).epsilon(0.02));
}

TEST_CASE("Obstacles that are smaller than the elements do not pass through") {
  SECTION("a ball in a solid") {
    Simulator simulator({block_of({0, 0, 0}, {0.1, 0.1, 0.1}, {6, 6, 6}),
                         {.obstacles = {Plane{}}},
                         {{}, {{0, {{0.054, 0.047, 0.103}, 0.003}}}}},
                        material_of("solid"));
    double force_n = 0;
    for (int depth_mm = 2; depth_mm <= 12; depth_mm += 2) {
      simulator.advance(0.1, {{}, {{0, {{0.054, 0.047, 0.103 - 0.001 * depth_mm}, 0.003}}}});
      const double last_n = std::exchange(force_n, -simulator.forces().probes.at(0).z());
      CHECK(force_n > last_n);
    }
  }
  SECTION("a post under a cloth") {
    Simulator simulator({sheet_of({-0.1, -0.1, 0.06}, {0.2, 0, 0}, {0, 0.2, 0}, {6, 6}),
                         {.gravity = {0, 0, -g}, .obstacles = {box(0.03, 0.03, 0.1)}}},
                        material_of("cloth"));
    simulator.advance(1);
    CHECK(simulator.shape().vertices.row(2).maxCoeff() > 0.045);
  }
}

TEST_CASE("A rope over a peg holds or slips as the capstan equation says") {
  constexpr double radius_m = 0.01;
  Material material = material_of("rope");
  material.friction = 0.3;
  material.bending = material.thickness_m = 0;
  const double share = GENERATE(0.8, 1.2);
  const double long_m = share * 0.2 * std::exp(pi * material.friction);
  std::vector<Vector3d> line{{-radius_m, 0, -0.2}};
  for (int step = 0; step <= 20; ++step) {
    line.emplace_back(-radius_m * std::cos(pi * step / 20), 0, radius_m * std::sin(pi * step / 20));
  }
  line.emplace_back(radius_m, 0, -long_m);
  const Mesh rope = rope_of(resample(to_points(line), 150));
  Simulator simulator(
      {rope, {.gravity = {0, 0, -g}, .obstacles = {Capsule{{0, -1, 0}, {0, 1, 0}, radius_m}}}}, material,
      {.step_s = 0.002});
  simulator.advance(0.4);
  CHECK((-long_m - simulator.shape().vertices(2, 149) > 0.015) == (share > 1));
}

TEST_CASE("The wind carries a free body at the rate of its drag, and a cloth most when face on") {
  const auto [object, axis, share] = GENERATE(
      table<std::string, int, double>({{"rope", 0, 1}, {"solid", 1, 1}, {"cloth", 2, 1}, {"cloth", 0, 0.1}}));
  Material material = material_of(object);
  material.drag_per_s = 2;
  Simulator simulator({specimen(material), {.wind = 3 * Vector3d::Unit(axis)}}, material, {.step_s = 0.01});
  simulator.advance(0.5);
  CHECK(simulator.velocity().row(axis).mean() == Approx(3 * (1 - std::exp(-share))).epsilon(0.01));
}

TEST_CASE("A tether stretches by the weight over its stiffness") {
  const Material material = material_of("rope");
  Simulator simulator({specimen(material), {.gravity = {g, 0, 0}, .tethers = {{{0, 0, 0}, {0, 0, 0}, 5}}}},
                      material, {"static"});
  simulator.advance(1);
  CHECK(simulator.shape().vertices(0, 0) == Approx(mass_of(material) * g / 5).epsilon(0.001));
  CHECK(simulator.forces().pinned.x() == Approx(-mass_of(material) * g).epsilon(0.001));
}

TEST_CASE("A solid does not pass through itself") {
  const Material material = material_of("solid");
  Mesh pair = block_of({0, 0, 0}, {0.1, 0.1, 0.05}, {3, 3, 2});
  const Mesh upper = block_of({0.02, 0.025, 0.06}, {0.06, 0.06, 0.03}, {2, 2, 1});
  const auto count = static_cast<int>(pair.vertices.cols());
  pair.vertices.conservativeResize(3, count + upper.vertices.cols());
  pair.vertices.rightCols(upper.vertices.cols()) = upper.vertices;
  for (const auto& [a, b, c, d] : upper.tetrahedra) {
    pair.tetrahedra.push_back({a + count, b + count, c + count, d + count});
  }
  const bool touches = GENERATE(true, false);
  Simulator simulator({pair, {.gravity = {0, 0, -g}, .obstacles = {Plane{}}}}, material,
                      {.touches_itself = touches});
  simulator.advance(1);
  CHECK(simulator.shape().vertices(2, count) == Approx(touches ? 0.05 : 0).margin(0.004));
}

}  // namespace limber::test
