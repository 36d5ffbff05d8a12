#include "physics/stepping/motion_model.hpp"

#include "core/numbers.hpp"
#include "physics/energies/springs.hpp"
#include "shapes/query/closest.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/plugins.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double frame_s = 1.0 / 30;
constexpr double no_drag_s = 1e9;
constexpr double mass_kg = 0.1;
constexpr double thickness_m = 0.008;
constexpr StretchLaw stiff{.tension_n = 500, .compression_n = 500};

Environment open_air() {
  return {.gravity = {0, 0, -standard_gravity}};
}

Environment on_table() {
  return {.gravity = {0, 0, -standard_gravity}, .table = Plane{}, .friction = 0.5};
}

Body thin(const Mesh& rest, double rigidity, const StretchLaw& stretch = stiff) {
  return thin_body(
      rest, {.mass_kg = mass_kg, .thickness_m = thickness_m, .stretch = stretch, .rigidity = rigidity});
}

/// A rope, a sheet or a solid that lies on the plane z = 0.
Body lying(const std::string& kind) {
  const auto raised = [](const Mesh& mesh, double height_m) {
    return moved(mesh, Matrix3d::Identity(), {0, 0, height_m});
  };
  if (kind == "solid") {
    return solid_body(enclose(raised(box(0.2, 0.1, 0.04), 0.02), 24), mass_kg, {1e5, 0.3});
  }
  return thin(raised(kind == "rope" ? straight_rope(10, 0.3) : flat_sheet(4, 4, 0.05), thickness_m / 2),
              1e-3);
}

Spring pin(int node, const Vector3d& place) {
  return {{{node, 1}}, place, in_all_directions(1e8)};
}

ImplicitEuler implicit_euler(const Body& body, const Environment& environment, double coasting_s) {
  constexpr int iterations = 20;  // Enough to converge: these tests are about the physics.
  return {body, environment, coasting_s, iterations};
}

Motion after(double time_s, MotionModel&& motion_model, Motion motion, const Springs& pins = {},
             double step_s = frame_s) {
  for (int step = 0; step < nearest_int(time_s / step_s); ++step) {
    motion.move_to(motion_model.predict(motion, step_s, {pins, {}}).position, step_s);
  }
  return motion;
}

Points settled(const Body& body, const Environment& environment, const Points& start,
               const Springs& pins = {}) {
  const Motion motion = after(3, implicit_euler(body, environment, 0.15), Motion(start), pins);
  CHECK(motion.velocity.cwiseAbs().maxCoeff() < 0.005);
  return motion.position;
}

std::unique_ptr<MotionModel> motion_model_named(const std::string& name, const Model& model,
                                                double coasting_s) {
  const Body& body = model.body;
  if (name == "a plug-in") {
    return plugged_motion_model(std::make_shared<Coasting>(coasting_s), model, odd_space());
  }
  if (name == "constant velocity") {
    return std::make_unique<ConstantVelocity>(body, coasting_s);
  }
  return std::make_unique<ImplicitEuler>(implicit_euler(body, {}, coasting_s));
}

}  // namespace

TEST_CASE("Every motion model conforms") {
  constexpr double coasting_s = 0.2;
  const std::string name = GENERATE("constant velocity", "implicit Euler", "a plug-in");
  const std::string kind = GENERATE("rope", "sheet", "solid");
  CAPTURE(name, kind);
  const Body body = lying(kind);
  const Model model = model_with(body);
  const auto motion_model = motion_model_named(name, model, coasting_s);
  const auto predict = [&](const Motion& motion) {
    return motion_model->predict(motion, frame_s, {Springs(), {}});
  };
  Random random(1);
  Motion motion(body.rest.vertices);

  SECTION("a body that nothing pushes stays still") {
    CHECK(largest_distance(predict(motion).position, motion.position) < 1e-9);
  }
  SECTION("a gliding body keeps its shape, and its speed decays over the coasting time") {
    motion.velocity.colwise() = Vector3d(0.3, -0.2, 0.1);
    const Points expected = motion.velocity / std::numbers::e;
    CHECK(largest_distance(after(coasting_s, std::move(*motion_model), motion).velocity, expected) < 1e-6);
  }
  motion.velocity = random.points(body.node_count(), 0.1);
  const Prediction prediction = predict(motion);
  SECTION("predicting changes nothing") {
    CHECK(largest_distance(predict(motion).position, prediction.position) == 0);
  }
  SECTION("the prediction turns and shifts with the body") {
    const Matrix3d turn = random.rotation();
    const Vector3d shift = random.point();
    Motion turned(moved(motion.position, turn, shift));
    turned.velocity = moved(motion.velocity, turn, Vector3d::Zero());
    CHECK(largest_distance(predict(turned).position, moved(prediction.position, turn, shift)) < 1e-8);
  }
  SECTION("it costs more to end the step beside the prediction") {
    NewtonSystem system(body.node_count(), body.couplings);
    const Points beside = moved(prediction.position, Matrix3d::Identity(), random.point(1e-4));
    CHECK(prediction.cost.linearise(beside, system) > prediction.cost.linearise(prediction.position, system));
  }
}

TEST_CASE("A free body falls half g t squared, unless it is supported") {
  const Body body = lying(GENERATE("rope", "sheet", "solid"));
  Motion start(body.rest.vertices);
  const auto fallen = [&] { return after(1, implicit_euler(body, open_air(), no_drag_s), start).position; };
  // Backward Euler is of first order: it is off by one step's share of the time.
  const Vector3d drop = open_air().gravity / 2;
  CHECK(largest_distance(fallen(), moved(start.position, Matrix3d::Identity(), drop)) <
        1.01 * frame_s * drop.norm());

  start.support.colwise() = -open_air().gravity;
  CHECK(largest_distance(fallen(), start.position) < 1e-6);
}

TEST_CASE("A limp rope hangs in a catenary") {
  constexpr int count = 41;
  constexpr double a = 0.3;  // z = a cosh(x / a)
  constexpr double half_span = 0.4;
  const double length = 2 * a * std::sinh(half_span / a);
  const Mesh rope = straight_rope(count, length);
  Points vee = rope.vertices;
  for (auto point : vee.colwise()) {
    const double side = 2 * point.x() / length - 1;
    point = Vector3d(side * half_span, 0,
                     (std::abs(side) - 1) * std::sqrt(square(length / 2) - square(half_span)));
  }
  const Points hung = settled(thin(rope, 0), open_air(), vee,
                              Springs({pin(0, vee.col(0)), pin(count - 1, vee.col(count - 1))}));
  for (const auto& point : hung.colwise()) {
    CHECK_THAT(point.z(), WithinAbs(a * (std::cosh(point.x() / a) - std::cosh(half_span / a)), 1e-3));
  }
}

TEST_CASE("A clamped rod sags as beam theory says") {
  constexpr int count = 41;
  constexpr double rigidity = 1;
  constexpr double length = 0.5;
  const Mesh rod = straight_rope(count, length);
  const Springs clamp({pin(0, rod.vertices.col(0)), pin(1, rod.vertices.col(1))});
  const double overhang = length - rod.vertices(0, 1) / 2;  // The clamp acts at the middle of the first link.
  const double load_n_per_m = mass_kg * standard_gravity / length;
  CHECK_THAT(-settled(thin(rod, rigidity), open_air(), rod.vertices, clamp)(2, count - 1),
             WithinRel(load_n_per_m * std::pow(overhang, 4) / (8 * rigidity), 0.01));
}

TEST_CASE("A pulled block obeys Hooke's law and narrows by Poisson's ratio") {
  constexpr double strain = 0.05;
  const Elasticity material{.young_modulus_pa = 2e4, .poisson_ratio = GENERATE(0.0, 0.3, 0.45)};
  const Mesh block = box(0.2, 0.1, 0.06);
  const Body body = solid_body(enclose(block, 60), mass_kg, material);
  const Points& rest = body.rest.vertices;
  std::vector<Spring> jaws;
  for (int node = 0; node < body.node_count(); ++node) {
    if (std::abs(rest(0, node)) > 0.099) {
      jaws.push_back({{{node, 1}}, (1 + strain) * rest.col(node), only_along(Vector3d::UnitX(), 1e8)});
    }
  }
  const Points pulled = settled(body, {}, rest, Springs(jaws));

  const double narrowing = 1 - material.poisson_ratio * strain;
  const Matrix3d stretch = Vector3d(1 + strain, narrowing, narrowing).asDiagonal();
  CHECK(largest_distance(pulled, moved(rest, stretch, Vector3d::Zero())) < 5e-5);
  NewtonSystem system(body.node_count(), body.couplings);
  CHECK_THAT(body.elasticity.linearise(pulled, system),
             WithinRel(material.young_modulus_pa * square(strain) / 2 * volume_of(block), 0.02));
}

TEST_CASE("A link yields easily up to its strain limit, and hardly beyond") {
  constexpr StretchLaw law{
      .tension_n = 20, .compression_n = 20, .strain_limit = 0.05, .beyond_limit_n = 2000};
  const double force_n = GENERATE(0.5, 10.0);
  const Body body = thin(straight_rope(5, 1), 0, law);
  Motion pulled(body.rest.vertices);
  pulled.support(0, 4) = force_n / body.mass_kg[4];
  pulled = after(3, implicit_euler(body, {}, 0.15), pulled, Springs({pin(0, Vector3d::Zero())}));

  const double spare_n = force_n - law.tension_n * law.strain_limit;
  const double modulus_n = law.tension_n + (spare_n > 0 ? law.beyond_limit_n : 0);
  CHECK_THAT(pulled.position(0, 4) - 1, WithinRel(law.strain_limit + spare_n / modulus_n, 1e-3));
}

TEST_CASE("On a slope a body sticks or slides by Coulomb's law") {
  const std::string kind = GENERATE("rope", "sheet", "solid");
  CAPTURE(kind);
  const Body body = lying(kind);
  Environment slope = on_table();
  const auto speed_after = [&](double time_s, double angle_rad) {
    slope.gravity = standard_gravity * Vector3d(std::sin(angle_rad), 0, -std::cos(angle_rad));
    return after(time_s, implicit_euler(body, slope, no_drag_s), Motion(body.rest.vertices))
        .velocity.row(0)
        .mean();
  };
  const double limit_rad = std::atan(slope.friction);
  CHECK(std::abs(speed_after(1, 0.7 * limit_rad)) < 0.005);

  const double steep_rad = 1.5 * limit_rad;
  CHECK_THAT(
      (speed_after(1, steep_rad) - speed_after(0.5, steep_rad)) / 0.5,
      WithinRel(standard_gravity * (std::sin(steep_rad) - slope.friction * std::cos(steep_rad)), 0.02));
}

TEST_CASE("A rope dropped across itself comes to rest on top") {
  constexpr int count = 50;
  const double drop_m = GENERATE(0.01, 0.03, 0.05);
  CAPTURE(drop_m);
  Mesh loop = straight_rope(200, 1);
  for (auto point : loop.vertices.colwise()) {
    const double t = 6 * point.x() - 3;
    point = Vector3d(0.05 * (t - 2 * std::sin(t)), 0.1 * std::cos(t),
                     thickness_m / 2 + drop_m * std::clamp(t, 0.0, 1.0));
  }
  const Mesh rope = straight_rope(count, length_of(loop));
  const Points lain = settled(thin(rope, 1e-6), on_table(), resample(loop.vertices, count));

  Points shadow = lain;
  shadow.row(2).setZero();
  std::vector<double> rises_m;
  for (int i = 0; i < count / 2; ++i) {
    for (int j = i + 5; j + 1 < count; ++j) {
      const auto [s, t] = closest_between(rope.segments[i], rope.segments[j], shadow);
      const Vector3d gap = point_on(rope.segments[j], t).of(lain) - point_on(rope.segments[i], s).of(lain);
      if (gap.head<2>().norm() < 1e-9) {
        rises_m.push_back(gap.z());
      }
    }
  }
  REQUIRE(rises_m.size() == 1);
  CHECK_THAT(rises_m.front(), WithinRel(thickness_m, 0.2));
}

TEST_CASE("A folded sheet does not pass through itself") {
  constexpr int rows = 16;
  constexpr int width = 5;
  constexpr double spacing_m = 0.03;
  const double drop_m = GENERATE(0.03, 0.06, 0.09);
  CAPTURE(drop_m);
  const Mesh sheet = flat_sheet(rows, width, spacing_m);
  Points folded = sheet.vertices;
  for (auto point : folded.colwise()) {
    const double past_fold = point.x() - 7 * spacing_m;
    point.z() = thickness_m / 2 + std::clamp(past_fold, 0.0, drop_m);
    point.x() -= std::max(past_fold, 0.0) + std::max(past_fold - drop_m, 0.0);
  }
  const Points lain = settled(thin(sheet, 1e-6), on_table(), folded);

  const auto middle_of_row = [&](int row) -> Vector3d { return lain.col(row * width + width / 2); };
  for (int row = rows - 3; row < rows; ++row) {
    CHECK(middle_of_row(row).x() < middle_of_row(7).x());
    CHECK_THAT(middle_of_row(row).z() - middle_of_row(3).z(), WithinRel(thickness_m, 0.25));
  }
}

}  // namespace limber::test
