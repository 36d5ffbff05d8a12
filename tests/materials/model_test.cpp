// What every physical model must do, and what sets some apart.

#include "core/numbers.hpp"
#include "tests/common/random.hpp"
#include "tests/input_error.hpp"
#include "tests/materials/specimens.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

/// Grippers on all vertices at both ends of a specimen, with the far ones moved along x.
Handling pulling(const Mesh& shape, double by_m) {
  Handling handling;
  for (int vertex = 0; vertex < shape.vertices.cols(); ++vertex) {
    if (const double x = shape.vertices(0, vertex); x < 1e-9 || x > 0.2 - 1e-9) {
      handling.grippers.push_back({vertex, shape.vertices.col(vertex) + Vector3d(x > 0.1 ? by_m : 0, 0, 0)});
    }
  }
  return handling;
}

Simulator pulled(const Material& material, double strain) {
  const Mesh shape = specimen(material);
  Simulator simulator({shape, {}, pulling(shape, 0)}, material, {"static"});
  simulator.advance(1, pulling(shape, 0.2 * strain));
  return simulator;
}

/// Over the section of a solid specimen.
double pull_pa(const Simulator& simulator) {
  double force_n = 0;
  for (const auto& [vertex, force] : simulator.forces().grippers) {
    force_n += std::abs(force.x()) / 2;
  }
  return force_n / (0.1 * 0.05);
}

Material unnarrowing_solid(std::string_view physics) {
  Material material = material_of("solid", physics);
  material.poisson_ratio = 0;
  return material;
}

}  // namespace

TEST_CASE("Every physical model conforms") {
  Material material = each_model();
  material.drag_per_s = 0;
  CAPTURE(material.object, material.physics);
  const Mesh shape = specimen(material);

  SECTION("with each of its integrators it stays at rest, and falls freely without strain") {
    const std::vector<PhysicsModel> models = physics_models(material.object);
    for (const std::string_view integrator :
         std::ranges::find(models, material.physics, &PhysicsModel::name)->integrators) {
      CAPTURE(integrator);
      const bool falls = integrator != "static";
      material.damping_s = 1e-4;
      Simulator simulator({shape, {.gravity = {0, 0, falls ? -g : 0}}}, material, {std::string(integrator)});
      simulator.advance(0.01);
      CHECK(largest_distance(simulator.velocity(),
                             Vector3d(0, 0, falls ? -0.01 * g : 0).replicate(1, shape.vertices.cols())) <
            1e-5);
      CHECK(simulator.strain().strain.cwiseAbs().maxCoeff() < 1e-5);
    }
  }
  SECTION("a gripper carries it, and bears its weight") {
    material.drag_per_s = 30;
    const Handling held{{{7, shape.vertices.col(0)}, {8, shape.vertices.rightCols<1>()}}};
    Simulator simulator({shape, {.gravity = {0, 0, -g}}, held}, material);
    simulator.advance(3, held);
    CHECK((simulator.shape().vertices.col(0) - shape.vertices.col(0)).norm() < 1e-3);
    CHECK((simulator.forces().grippers.at(7) + simulator.forces().grippers.at(8)).z() ==
          Approx(mass_of(material) * g).epsilon(0.03));
  }
  SECTION("it moves alike in any frame") {
    const Eigen::Matrix3d turn = Random(1).rotation();
    const Vector3d shift(3, -2, 1);
    Setup setup{shape, {.gravity = {0, 0, -g}, .pinned = {wall_at(0.04)}}};
    Simulator here(setup, material);
    setup = {moved(shape, turn, shift),
             {.gravity = turn * setup.world.gravity,
              .pinned = {Plane{turn.col(0), 0.04 + turn.col(0).dot(shift)}}}};
    Simulator there(setup, material);
    here.advance(0.1);
    there.advance(0.1);
    const bool is_remeshed = is_one_of(material, {"boundary", "long-elements"});
    CHECK(largest_distance(moved(here.shape().vertices, turn, shift), there.shape().vertices) <
          (is_remeshed ? 0.2 : 0.05) * largest_distance(here.shape().vertices, shape.vertices));
  }
  SECTION("a copy goes its own way") {
    Simulator first({shape, {.gravity = {0, 0, -g}, .pinned = {wall_at(0.04)}}}, material);
    first.advance(0.05);
    Simulator copy = first;
    Simulator(first).advance(0.05, {{}, {{0, {{0.1, 0, 0}, 0.02}}}});
    first.advance(0.05);
    copy.advance(0.05);
    CHECK(first.shape().vertices == copy.shape().vertices);
  }
  SECTION("violence ends in an error or in a finite shape") {
    Random random(2);
    Simulator simulator({shape, {.obstacles = {Plane{}}}, pulling(shape, 0)}, material);
    for (int jerk = 0; jerk < 4; ++jerk) {
      Handling handling = pulling(shape, 0);
      std::ranges::for_each(handling.grippers, [&](Gripper& gripper) {
        gripper.position = random.point(std::pow(10, jerk - 1));
      });
      input_error([&] { simulator.advance(0.02, handling); });
      CHECK(simulator.shape().vertices.allFinite());
      CHECK(simulator.strain().stress.allFinite());
    }
  }
}

TEST_CASE("At large strain each law of a solid gives its own force") {
  constexpr double stretch = 1.3;
  const auto [physics, expected] =
      GENERATE_COPY(table<std::string, double>({{"linear", stretch - 1},
                                                {"corotational", stretch - 1},
                                                {"terzopoulos", stretch * (stretch * stretch - 1) / 2}}));
  CAPTURE(physics);
  const Material material = unnarrowing_solid(physics);
  const Simulator simulator = pulled(material, stretch - 1);
  CHECK(pull_pa(simulator) == Approx(expected * material.stiffness).epsilon(0.005));
  CHECK(simulator.strain().strain.mean() == Approx(stretch - 1).epsilon(0.005));
  CHECK(simulator.strain().stress.mean() == Approx((stretch - 1) * material.stiffness).epsilon(0.005));
}

TEST_CASE("Finite volumes give the forces of neo-Hookean finite elements") {
  const Simulator elements = pulled(material_of("solid", "neo-hookean"), 0.4);
  const Simulator volumes = pulled(material_of("solid", "finite-volume"), 0.4);
  CHECK(largest_distance(elements.shape().vertices, volumes.shape().vertices) < 1e-6);
  CHECK(pull_pa(volumes) == Approx(pull_pa(elements)).epsilon(1e-4));
  CHECK(pull_pa(elements) != Approx(pull_pa(pulled(material_of("solid", "linear"), 0.4))).epsilon(0.02));
}

TEST_CASE("Stiffness varies with strain as the material says") {
  Material material = unnarrowing_solid("corotational");
  material.stiffening = GENERATE(75, -75);
  CHECK(pull_pa(pulled(material, 0.2)) ==
        Approx(0.2 * material.stiffness * (material.stiffening > 0 ? 2 : 0.5)).epsilon(0.005));
}

TEST_CASE("Two regions stretch like springs in series") {
  Material material = material_of("rope");
  material.regions = {{{0.25, 0, 0}, 1}, {{0.75, 0, 0}, 4}};
  const Mesh shape = straight_rope(101, 0.2);
  Simulator simulator({shape, {}, pulling(shape, 0)}, material, {"static"});
  simulator.advance(1, pulling(shape, 0.002));
  CHECK(simulator.strain().strain[25] == Approx(4 * simulator.strain().strain[75]).epsilon(0.001));
  CHECK(simulator.forces().grippers.at(100).x() ==
        Approx(material.stiffness * 0.01 / (0.5 + 0.5 / 4)).epsilon(0.03));
}

TEST_CASE("No element is strained much beyond the limit") {
  Material material = material_of(GENERATE("rope", "cloth", "solid"));
  CAPTURE(material.object);
  const Setup setup{
      specimen(material),
      {.gravity = {material.stiffness / material.density / 0.2 / 2, 0, 0}, .pinned = {wall_at(1e-6)}}};
  const auto peak_with = [&](double limit) {
    material.strain_limit = limit;
    Simulator simulator(setup, material, {"static"});
    simulator.advance(1);
    return simulator.strain().strain.maxCoeff();
  };
  CHECK(peak_with(0) > 0.3);
  CHECK(peak_with(0.1) == Approx(0.105).margin(0.01));
}

TEST_CASE("A solid that was turned inside out recovers") {
  const Material material = material_of("solid", GENERATE("corotational", "neo-hookean", "finite-volume"));
  CAPTURE(material.physics);
  const Mesh shape = specimen(material);
  Handling held;
  for (int vertex = 0; vertex < shape.vertices.cols(); ++vertex) {
    held.grippers.push_back({vertex, shape.vertices.col(vertex)});
  }
  Simulator simulator({shape, {}, held}, material, {.touches_itself = false});
  std::ranges::for_each(held.grippers, [](Gripper& gripper) { gripper.position.z() *= -0.5; });
  simulator.advance(0.2, held);
  REQUIRE(simulator.strain().strain.minCoeff() < -1);
  simulator.advance(2);
  CHECK(volume_of(simulator.shape()) == Approx(volume_of(shape)).epsilon(0.01));
}

TEST_CASE("A fluid-filled solid keeps its volume when it is squeezed") {
  Material material = material_of("solid", "long-elements");
  material.poisson_ratio = 0.495;
  material.friction = 0;
  const Mesh shape = ball(0.05, 4);
  Simulator simulator(
      {shape, {.obstacles = {Plane{Vector3d::UnitZ(), -0.05}}}, {{}, {{0, {{0, 0, 1.05}, 1}}}}}, material);
  simulator.advance(0.3, {{}, {{0, {{0, 0, 1.025}, 1}}}});
  CHECK(simulator.shape().vertices.row(2).maxCoeff() < 0.028);
  CHECK(volume_of(simulator.shape()) == Approx(volume_of(shape)).epsilon(0.02));
}

TEST_CASE("Particles part when they are pulled too far, and springs do not") {
  const auto pull_n = [](std::string_view physics, double strain) {
    const Mesh pair = straight_rope(2, 0.2);
    Simulator simulator({pair, {}, pulling(pair, 0)}, material_of("rope", physics));
    simulator.advance(0.5, pulling(pair, 0.2 * strain));
    return simulator.forces().grippers.at(1).x();
  };
  CHECK(pull_n("particles", 3) < pull_n("particles", 0.3) / 10);
  CHECK(pull_n("springs", 3) > pull_n("springs", 0.3) * 9);
}

TEST_CASE("A rope returns to its curved rest shape") {
  Material material = material_of("rope", "terzopoulos");
  Points helix(3, 30);
  for (int i = 0; i < helix.cols(); ++i) {
    helix.col(i) = 0.03 * Vector3d(std::cos(0.4 * i), std::sin(0.4 * i), 0.15 * i);
  }
  const auto reach_m = [](const Points& points) { return (points.col(0) - points.rightCols<1>()).norm(); };
  const auto reach_after_a_pull = [&] {
    Simulator simulator({rope_of(helix), {}, {{{0, helix.col(0)}, {1, helix.rightCols<1>()}}}}, material,
                        {"static"});
    simulator.advance(1, {{{0, helix.col(0)}, {1, helix.rightCols<1>() + Vector3d(0, 0, 0.05)}}});
    simulator.advance(1);
    return reach_m(simulator.shape().vertices);
  };
  CHECK(reach_after_a_pull() == Approx(length_of(rope_of(helix))).epsilon(0.01));
  material.shape_memory = 1;
  CHECK(reach_after_a_pull() == Approx(reach_m(helix)).epsilon(0.01));
  material.twisting = 0;
  CHECK(reach_after_a_pull() != Approx(reach_m(helix)).epsilon(0.05));
}

TEST_CASE("A sheet that remembers its curvature stays a tube, and another unrolls") {
  Material material = material_of("cloth", "terzopoulos");
  Mesh sheet = sheet_of({0, 0, 0}, {2, 0, 0}, {0, 0.1, 0}, {9, 4});
  for (auto vertex : sheet.vertices.colwise()) {
    vertex = Vector3d(0.1 * std::sin(vertex.x()), vertex.y(), 0.1 * std::cos(vertex.x()));
  }
  material.shape_memory = GENERATE(0, 1);
  Simulator simulator({sheet}, material, {"static"});
  simulator.advance(1);
  CHECK(span_of({0, 32}, simulator.shape().vertices).norm() ==
        Approx(material.shape_memory == 0 ? 0.2 : 0.2 * std::sin(1)).epsilon(0.01));
}

TEST_CASE("A solid that was first seen sagging stays as it was seen") {
  Material material = material_of("solid");
  material.stiffness = 1e5;
  const Setup setup{specimen(material), {.gravity = {0, 0, -g}, .pinned = {wall_at(1e-6)}}};
  const auto drop_m = [&] {
    Simulator simulator(setup, material, {"static"});
    simulator.advance(1);
    return largest_distance(simulator.shape().vertices, setup.shape.vertices);
  };
  const double unsagged_m = drop_m();
  material.sag = 1;
  CHECK(drop_m() < 0.1 * unsagged_m);
}

TEST_CASE("What cannot be simulated is refused with its cause") {
  Material material = material_of("solid");
  Setup setup{specimen(material)};
  SimulatorOptions options;
  const auto spoil = GENERATE(range(0, 12));
  // clang-format off
  const std::vector<std::pair<std::string, std::function<void()>>> faults{
      {"poisson_ratio", [&] { material.poisson_ratio = 0.5; }},
      {"young_modulus_pa", [&] { material.stiffness = NAN; }},
      {"density_kg_per_m3", [&] { material.density = -1; }},
      {"corotational", [&] { material.physics = "rod"; }},
      {"bdf2", [&] { options.integrator = "xpbd"; }},
      {"finite vertices", [&] { setup.shape.tetrahedra[0][0] = 1000; }},
      {"encloses nothing", [&] { setup.shape = flat_sheet(3, 3, 0.1); }},
      {"no rope", [&] { material = material_of("rope"); }},
      {"pinned region", [&] { setup.world.pinned = {wall_at(-1)}; }},
      {"positive radius", [&] { setup.world.obstacles = {Sphere{}}; }},
      {"no equilibrium", [&] { setup.world.gravity.z() = -g; options.integrator = "static"; }},
      {"unstable", [&] { material.stiffness = 1e12; options.integrator = "verlet"; }}};
  // clang-format on
  faults.at(spoil).second();
  CHECK_THAT(input_error([&] { Simulator(setup, material, options).advance(0.1); }),
             ContainsSubstring(faults.at(spoil).first));
}

TEST_CASE("An explicit integrator shortens a step that would be unstable") {
  const Material material = material_of("rope");
  const Setup setup{specimen(material), {.gravity = {0, 0, -g}, .pinned = {wall_at(0.03)}}};
  Simulator careful(setup, material, {"bdf2", 1e-3});
  Simulator rash(setup, material, {GENERATE("explicit-euler", "verlet", "rk4"), 0.05});
  careful.advance(0.15);
  rash.advance(0.15);
  CHECK(largest_distance(careful.shape().vertices, rash.shape().vertices) < 5e-4);
}

}  // namespace limber::test
