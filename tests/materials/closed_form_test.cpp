// Each model against the results of statics, beam theory and Coulomb. docs/physics.md lists the exceptions.

#include "core/numbers.hpp"
#include "tests/materials/specimens.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

/// Position-based dynamics has no static solver, and is left to come to rest.
Simulator at_rest(const Setup& setup, Material material, int nodes = 0) {
  if (!is_one_of(material, {"xpbd", "shape-matching"})) {
    Simulator simulator(setup, material, {.integrator = "static", .nodes = nodes, .touches_itself = false});
    simulator.advance(1, setup.handling);
    return simulator;
  }
  material.drag_per_s = material.object == "rope" ? 8 : 100;
  Simulator simulator(setup, material, {.step_s = 5e-5, .touches_itself = false});
  simulator.advance(2.5, setup.handling);
  return simulator;
}

double end_move(const Simulator& simulator, const Mesh& first, int axis) {
  const Eigen::RowVectorXd is_end =
      (first.vertices.row(0).array() > first.vertices.row(0).maxCoeff() - 1e-9).cast<double>();
  return (simulator.shape().vertices - first.vertices).row(axis).dot(is_end) / is_end.sum();
}

/// A bar along x, clamped where x <= 0, with its bending stiffness over its mass per length.
struct Cantilever {
  static constexpr double length_m = 0.5;

  /// A thin one is held by two rows of vertices, and so in effect halfway between them.
  Cantilever(Material made_of, int fineness) : material(std::move(made_of)) {
    material.poisson_ratio = material.drag_per_s = material.damping_s = 0;
    const int pieces = 8 * fineness;
    const double spacing_m = length_m / (pieces - 0.5);
    const Vector3d start(-spacing_m / 2, 0, 0);
    setup.world.pinned = {wall_at(material.object == "solid" ? 1e-6 : 0.6 * spacing_m)};
    if (material.object == "solid") {
      const bool is_shell = material.physics == "boundary";
      height_m = is_shell ? length_m / 5 : height_m;  // A slender one would need a very fine surface.
      material.stiffness = 12 * rigidity * material.density / square(height_m);
      setup.shape =
          is_shell ? block_of({0, 0, 0}, {length_m, height_m, height_m}, {5 * fineness, fineness, fineness})
                   : block_of({0, 0, 0}, {length_m, height_m / 4 / fineness, height_m},
                              {50 * fineness, 1, 4 * fineness});
      nodes = static_cast<int>(setup.shape.triangles.size() / 2);
      return;
    }
    material.bending = rigidity * material.density;
    setup.shape =
        material.object == "rope"
            ? moved(straight_rope(pieces + 1, pieces * spacing_m), Eigen::Matrix3d::Identity(), start)
            : sheet_of(start, {pieces * spacing_m, 0, 0}, {0, 4 * spacing_m, 0}, {pieces + 1, 5});
  }

  /// By Euler and Bernoulli. In a solid, shear adds to it (Timoshenko).
  [[nodiscard]] double sag_error() const {
    constexpr double gravity = 0.01;
    Setup loaded = setup;
    loaded.world.gravity = {0, 0, -gravity};
    const double shear = material.object == "solid" ? 0.8 * square(height_m / length_m) : 0;
    return -end_move(at_rest(loaded, material, nodes), setup.shape, 2) /
               (gravity * std::pow(length_m, 4) / (8 * rigidity) * (1 + shear)) -
           1;
  }

  /// It starts straight with the speed of its first mode, and the error is that of its return. Shear and
  /// the inertia of turning slow a thick one.
  [[nodiscard]] double frequency_error() const {
    constexpr double root = 1.8751;
    const double half_period_s = pi * square(length_m / root) / std::sqrt(rigidity) *
                                 (material.object == "solid" ? 1 + 0.66 * square(height_m / length_m) : 1);
    Setup struck = setup;
    struck.velocity = Points::Zero(3, setup.shape.vertices.cols());
    for (int vertex = 0; vertex < struck.velocity.cols(); ++vertex) {
      const double s = root * std::max(setup.shape.vertices(0, vertex), 0.0) / length_m;
      struck.velocity(2, vertex) =
          0.002 * (std::cosh(s) - std::cos(s) - 0.7341 * (std::sinh(s) - std::sin(s)));
    }
    Simulator simulator(struck, material,
                        {.step_s = is_one_of(material, {"xpbd"}) ? 2e-5 : half_period_s / 40,
                         .nodes = nodes,
                         .touches_itself = false});
    double last = 0;
    for (int step = 1; step < 40; ++step) {
      simulator.advance(half_period_s / 20);
      const double now = end_move(simulator, setup.shape, 2);
      if (now < 0) {
        return 20 / (step - now / (now - last)) - 1;
      }
      last = now;
    }
    return -1;
  }

  double rigidity = 0.1;
  double height_m = 0.04;
  int nodes = 0;
  Material material;
  Setup setup;
};

/// Of the sag of a limp rope between two hooks.
double catenary_error(Material material, int pieces) {
  constexpr double span_m = 0.7;
  constexpr double scale_m = 0.3;
  const double length_m = 2 * scale_m * std::sinh(span_m / 2 / scale_m);
  Points corners = to_points(
      {{0, 0, 0}, {span_m / 2, 0, -std::sqrt(square(length_m) - square(span_m)) / 2}, {span_m, 0, 0}});
  material.bending = 0;
  material.stiffness = 1e5 * material.density * g;
  const Setup setup{rope_of(resample(corners, pieces + 1)),
                    {.gravity = {0, 0, -g}},
                    {{{0, corners.col(0)}, {1, corners.col(2)}}}};
  return -at_rest(setup, material).shape().vertices.row(2).minCoeff() /
             (scale_m * (std::cosh(span_m / 2 / scale_m) - 1)) -
         1;
}

/// Whether it is of springs or particles, which only come near to a continuum of these kinds.
bool is_lumped_in(const Material& material, std::initializer_list<std::string_view> objects) {
  return std::ranges::count(objects, material.object) > 0 &&
         is_one_of(material, {"springs", "network", "xpbd", "particles", "shape-matching", "long-elements"});
}

double order_of(double coarse_error, double fine_error) {
  return std::log2(std::abs(coarse_error / fine_error));
}

}  // namespace

TEST_CASE("Every rope hangs in a catenary, to second order") {
  const Material material = each_model({"rope"});
  CAPTURE(material.physics);
  CHECK(std::abs(catenary_error(material, 32)) < 0.002);
  CHECK(order_of(catenary_error(material, 4), catenary_error(material, 8)) == Approx(2).margin(0.2));
}

TEST_CASE("A cantilever sags and swings as beam theory says, to second order") {
  const Material material = each_model();
  CAPTURE(material.object, material.physics);
  if ((is_lumped_in(material, {"cloth", "solid"}) || is_one_of(material, {"particles"}))) {
    return;
  }
  const bool is_solid = material.object == "solid";
  const Cantilever fine(material, is_solid ? 3 : 4);
  const double sag_error = fine.sag_error();
  const double coarse_error = Cantilever(material, is_solid ? 1 : 2).sag_error();
  CAPTURE(sag_error, coarse_error);
  CHECK(std::abs(sag_error) < 0.02);
  CHECK(std::abs(fine.frequency_error()) < 0.02);
  if (!is_one_of(material, {"xpbd"})) {  // Its error is that of its time step.
    CHECK(std::log(std::abs(coarse_error / sag_error)) / std::log(is_solid ? 3 : 2) > 1.7);
  }
}

TEST_CASE("A pulled bar stretches by Hooke's law, and narrows by Poisson's ratio") {
  constexpr double width_m = 0.1;
  Material material = each_model();
  CAPTURE(material.object, material.physics);
  if ((is_lumped_in(material, {"solid"}) ||
       (material.object == "cloth" && is_one_of(material, {"shape-matching", "particles"})))) {
    return;
  }
  material.poisson_ratio = 1 / 3.0;  // That of springs on equilateral triangles, which the cloth has.
  const double row_m = 0.025 * std::sqrt(0.75);
  const Mesh shape = material.object == "rope" ? straight_rope(21, 1)
                     : material.object == "cloth"
                         ? sheet_of({0, 0, 0}, {1, 0, 0}, {-0.05, 4 * row_m, 0}, {41, 5})
                         : block_of({0, 0, 0}, {1, width_m, width_m}, {14, 2, 2});
  const double section = material.object == "rope"    ? 1
                         : material.object == "cloth" ? 4 * row_m
                                                      : square(width_m);
  material.stiffness = 500 * material.density;
  const Eigen::Index at_an_end = material.object == "rope" ? 1 : material.object == "cloth" ? 5 : 9;
  Handling held;
  for (int vertex = 0; vertex < shape.vertices.cols(); ++vertex) {
    if (vertex < at_an_end || vertex >= shape.vertices.cols() - at_an_end) {
      held.grippers.push_back({vertex, shape.vertices.col(vertex)});
    }
  }
  Simulator bar = at_rest({shape, {}, held}, material);
  std::for_each(held.grippers.begin() + at_an_end, held.grippers.end(),
                [](Gripper& gripper) { gripper.position.x() += 0.001; });
  bar.advance(0.2, held);
  bar.advance(1.5, held);

  // Away from the clamps the strain is even.
  const auto strain_along = [&](int axis) {
    const Eigen::ArrayXd is_middle = ((shape.vertices.row(0).array() - 0.5).abs() < 0.2).cast<double>();
    const Eigen::ArrayXd places = shape.vertices.row(axis);
    const Eigen::ArrayXd arms = (places - (places * is_middle).sum() / is_middle.sum()) * is_middle;
    return (bar.shape().vertices - shape.vertices).row(axis).dot(arms.matrix()) / arms.square().sum();
  };
  double force_n = 0;
  for (const auto& [vertex, force] : bar.forces().grippers) {
    force_n += vertex < at_an_end ? 0 : force.x();
  }
  CHECK(force_n / section / strain_along(0) / material.stiffness == Approx(1).epsilon(0.02));
  if (material.object != "rope" && material.physics != "sheet") {
    CHECK(-strain_along(1) / strain_along(0) == Approx(material.poisson_ratio).epsilon(0.02));
  }
}

TEST_CASE("Every model sticks or slides on a slope by Coulomb's law") {
  constexpr double slope_rad = 0.5;
  Material material = each_model();
  material.drag_per_s = 0;
  material.friction = GENERATE(0.3, 0.7);
  CAPTURE(material.object, material.physics, material.friction);
  const Mesh shape = specimen(material);
  Simulator simulator(
      {shape, {.gravity = {g * std::sin(slope_rad), 0, -g * std::cos(slope_rad)}, .obstacles = {Plane{}}}},
      material, {.step_s = 0.01});
  simulator.advance(0.3);
  const double speed = simulator.velocity().row(0).mean();
  simulator.advance(0.2);
  if (material.friction < std::tan(slope_rad)) {
    CHECK((simulator.velocity().row(0).mean() - speed) / 0.2 ==
          Approx(g * (std::sin(slope_rad) - material.friction * std::cos(slope_rad))).epsilon(0.02));
  } else {
    CHECK(std::abs(simulator.velocity().row(0).mean()) < 1e-3);
  }
  CHECK(simulator.forces().obstacles.at(0).z() ==
        Approx(mass_of(material) * g * std::cos(slope_rad)).epsilon(0.02));
}

TEST_CASE("Each integrator converges at its order") {
  const auto [integrator, order] = GENERATE(table<std::string, double>(
      {{"explicit-euler", 1}, {"implicit-euler", 1}, {"xpbd", 1}, {"verlet", 2}, {"bdf2", 2}, {"rk4", 4}}));
  CAPTURE(integrator);
  // Two masses on a stretched spring, in air.
  constexpr double frequency = 150;
  constexpr double duration_s = 0.04;
  Material material = material_of("rope");
  material.rest_scale = 0.9;
  material.stiffness = square(frequency) * material.density * 0.9 / 4;
  material.drag_per_s = 20;
  const double decay = material.drag_per_s / 2;
  const double phase = std::sqrt(square(frequency) - square(decay)) * duration_s;
  const double length_m = 0.9 + 0.1 * std::exp(-decay * duration_s) *
                                    (std::cos(phase) + decay * duration_s / phase * std::sin(phase));
  const double rate =
      -0.1 * std::exp(-decay * duration_s) * square(frequency) * duration_s / phase * std::sin(phase);
  const auto error_with = [&, name = integrator](double step_s) {
    Simulator simulator({straight_rope(2, 1)}, material, {name, step_s});
    simulator.advance(duration_s);
    return std::hypot(length_of(simulator.shape()) - length_m,
                      (2 * simulator.velocity()(0, 1) - rate) / frequency);
  };
  const double step_s = order > 2 ? 4e-4 : 5e-5;
  CHECK(std::abs(error_with(step_s)) < 0.02 * 0.1);
  CHECK(order_of(error_with(step_s), error_with(step_s / 2)) == Approx(order).margin(0.15));
}

}  // namespace limber::test
