// The forces that depend on the path: internal friction, adhesion, sliding yarns and grains.

#include "core/numbers.hpp"
#include "tests/input_error.hpp"
#include "tests/materials/specimens.hpp"

namespace limber::test {
namespace {

/// Grippers on the chosen vertices, carried by a linear map.
template <typename Chosen>
Handling carrying(const Mesh& shape, const Eigen::Matrix3d& map, Chosen is_chosen) {
  Handling handling;
  for (int vertex = 0; vertex < shape.vertices.cols(); ++vertex) {
    if (is_chosen(shape.vertices.col(vertex))) {
      handling.grippers.push_back({vertex, map * shape.vertices.col(vertex)});
    }
  }
  return handling;
}

Material yarn_cloth() {
  Material material = material_of("cloth", "yarns");
  material.stiffness = 2000;
  material.bending = 1e-7;
  material.thickness_m = 0.0015;
  return material;
}

constexpr double weave_side_m = 0.012;

Mesh small_weave() {
  return sheet_of({0, 0, 0}, {weave_side_m, 0, 0}, {0, weave_side_m, 0}, {7, 7});
}

bool is_on_frame(const Eigen::Vector3d& place) {
  return place.head<2>().minCoeff() < 1e-9 || place.maxCoeff() > weave_side_m - 1e-9;
}

}  // namespace

TEST_CASE("A joint that is bent to and fro follows Dahl's loop") {
  constexpr double arm_m = 0.1;
  constexpr double step_m = 2e-4;
  Material material = material_of("rope");
  material.stiffness = 1;
  material.bending = 0.01;
  const double factor = GENERATE(1, 3);
  material.regions = {{{0.5, 0, 0}, factor}};
  material.friction_curvature_per_m = 0.5;
  material.friction_onset_per_m = 0.2;
  const auto tip_at = [&](int steps) { return Handling{{{0, {2 * arm_m, steps * step_m, 0}}}}; };
  Simulator joint({straight_rope(3, 2 * arm_m), {.pinned = {wall_at(1.01 * arm_m)}}, tip_at(0)}, material,
                  {"static"});
  const double per_step = step_m / square(arm_m) / material.friction_onset_per_m;
  const double at_turn = 1 - std::exp(-20 * per_step);
  for (int step = 1; step <= 60; ++step) {
    const int place = step <= 20 ? step : 40 - step;
    const double share =
        step <= 20 ? 1 - std::exp(-step * per_step) : (1 + at_turn) * std::exp((20 - step) * per_step) - 1;
    joint.advance(1, tip_at(place));
    const double curvature = place * step_m / square(arm_m) + share * material.friction_curvature_per_m;
    CHECK(joint.forces().grippers.at(0).y() ==
          Approx(factor * material.bending * curvature / arm_m).margin(factor * 5e-4));
  }
}

TEST_CASE("Internal friction adds its moment to a sheet's, and does not resist a rigid turn") {
  Material material = material_of(GENERATE("rope", "cloth"), "springs");
  CAPTURE(material.object);
  material.stiffness *= 1e-4;
  const Mesh flat = specimen(material);
  // What it takes to hold all of it at a curvature of 0.2 /m, after a rigid turn.
  const auto moment_of = [&](double friction_per_m, double turn_rad) {
    material.friction_curvature_per_m = friction_per_m;
    material.friction_onset_per_m = 0.05;
    const auto arc = [&](double curvature, double angle_rad) {
      Handling handling;
      for (int vertex = 0; vertex < flat.vertices.cols(); ++vertex) {
        const Eigen::Vector3d place = flat.vertices.col(vertex);
        handling.grippers.push_back(
            {vertex,
             Eigen::AngleAxisd(angle_rad, Eigen::Vector3d::UnitY()) *
                 Eigen::Vector3d(std::sin(curvature * place.x()) / curvature, place.y(),
                                 place.z() + 2 * square(std::sin(curvature * place.x() / 2)) / curvature)});
      }
      return handling;
    };
    Simulator simulator({flat, {}, arc(1e-9, 0)}, material,
                        {.integrator = "static", .touches_itself = false});
    simulator.advance(1, arc(0.2, 0));
    for (int step = 1; step <= 20; ++step) {
      simulator.advance(1, arc(0.2, turn_rad * step / 20));
    }
    double work = 0;
    for (const auto& [vertex, force] : simulator.forces().grippers) {
      work += square(flat.vertices(0, vertex)) *
              (Eigen::AngleAxisd(-turn_rad, Eigen::Vector3d::UnitY()) * force).z();
    }
    return work;
  };
  const double elastic = moment_of(0, 0);
  CHECK(moment_of(0.2, 0) == Approx(2 * elastic).epsilon(0.05));
  CHECK(moment_of(0.2, 0.5) == Approx(2 * elastic).epsilon(0.06));
}

TEST_CASE("A tape peels with Kendall's force at any angle") {
  const double angle_rad = GENERATE(45, 90, 135) * pi / 180;
  CAPTURE(angle_rad);
  Material tape = material_of("rope");
  tape.density = 1e-3;
  tape.stiffness = 20;
  tape.bending = 1e-9;
  tape.thickness_m = 2e-4;
  tape.friction = 0;
  tape.adhesion = 0.5;
  const Eigen::Vector3d front(0.06, 0, tape.thickness_m / 2);
  const Eigen::Vector3d along(std::cos(angle_rad), 0, std::sin(angle_rad));
  const auto peeled = [&](double length_m) {
    return Handling{{{0, front + (0.04 + length_m) * along - length_m * Eigen::Vector3d::UnitX()}}};
  };
  const Points corners = to_points({{0, 0, front.z()}, front, peeled(0).grippers[0].position});
  Simulator peel({rope_of(resample(corners, 101)), {.obstacles = {Plane{}}}, peeled(0)}, tape,
                 {.touches_itself = false});
  peel.advance(0.5, peeled(0.02));
  constexpr int steps = 40;
  Eigen::Vector3d force = Eigen::Vector3d::Zero();
  for (int step = 1; step <= steps; ++step) {
    peel.advance(0.02, peeled(0.02 + 0.02 * step / steps));
    force += peel.forces().grippers.at(0) / steps;
  }
  CHECK(force.normalized().dot(along) > 0.99);
  CHECK(force.norm() - force.x() + force.squaredNorm() / (2 * tape.stiffness) ==
        Approx(tape.adhesion).epsilon(0.04));
  CHECK((peel.forces().obstacles[0] + peel.forces().grippers.at(0)).norm() < 0.02 * force.norm());
}

TEST_CASE("A weave is stiff along its yarns, and soft in shear until they jam") {
  const Material material = yarn_cloth();
  const Mesh shape = small_weave();
  const auto force_under = [&](const Eigen::Matrix3d& map, bool is_shear) {
    Simulator frame({shape, {}, carrying(shape, Eigen::Matrix3d::Identity(), is_on_frame)}, material,
                    {.integrator = "static", .touches_itself = false});
    frame.advance(1, carrying(shape, map, is_on_frame));
    double force_n = 0;
    for (const auto& [vertex, force] : frame.forces().grippers) {
      force_n += shape.vertices(is_shear ? 1 : 0, vertex) / weave_side_m * force.x();
    }
    return force_n;
  };
  const auto sheared = [&](double angle_rad) {
    return force_under(Eigen::Matrix3d{{1, std::sin(angle_rad), 0}, {0, std::cos(angle_rad), 0}, {0, 0, 1}},
                       true);
  };
  const double pull_n = force_under(Eigen::Vector3d(1.01, 1, 1).asDiagonal(), false);
  CHECK(pull_n == Approx(0.01 * material.stiffness * weave_side_m).epsilon(0.02));
  const double jam_rad = std::acos(material.thickness_m / (weave_side_m / 6));
  CHECK(sheared(jam_rad - 0.03) < 0.002 * pull_n);
  CHECK(sheared(jam_rad + 0.03) > 0.3 * pull_n);
}

TEST_CASE("A crossing that is drawn along a yarn stays there, unless friction has held it") {
  Material material = yarn_cloth();
  material.friction = GENERATE(0.05, 10.0);
  material.bending = material.friction > 1 ? 1e-4 : 1e-8;
  material.thickness_m = 5e-4;
  const Mesh shape = small_weave();
  constexpr int middle = 24;
  constexpr double pull_m = 1e-4;
  Handling handling = carrying(shape, Eigen::Matrix3d::Identity(), is_on_frame);
  handling.grippers.push_back({middle, shape.vertices.col(middle)});
  Simulator weave({shape, {}, handling}, material, {.touches_itself = false});
  handling.grippers.back().position.x() += pull_m;
  weave.advance(2, handling);
  handling.grippers.pop_back();
  weave.advance(2, handling);
  CHECK((weave.shape().vertices - shape.vertices)(0, middle) / pull_m ==
        Approx(material.friction > 1 ? 0 : 1).margin(0.25));
}

TEST_CASE("Grains slump to the angle of their friction, and a tool pushes them") {
  Material sand = material_of("solid", "granular");
  sand.density = 1500;
  sand.stiffness = 1e4;
  sand.drag_per_s = 30;
  sand.friction = GENERATE(0.3, 0.45, 0.6);
  CAPTURE(sand.friction);
  const Mesh column = block_of({-0.05, -0.05, 0}, {0.1, 0.1, 0.16}, {10, 10, 16});
  const auto ball_at = [](double x_m) { return Handling{{}, {{0, {{x_m, 0, 0.03}, 0.04}}}}; };
  Simulator pile({column, {.gravity = {0, 0, -g}, .obstacles = {Plane{}}}}, sand);
  pile.advance(1.5);
  // The grains of a cone lie on average at a quarter of its height, and at half of its radius.
  const Points grains = pile.shape().vertices;
  CHECK(std::atan(2 * grains.row(2).mean() / grains.topRows<2>().colwise().norm().mean()) ==
        Approx(std::atan(sand.friction)).margin(0.07));
  CHECK(pile.forces().obstacles[0].z() == Approx(0.0016 * sand.density * g).epsilon(0.1));
  pile.advance(0.01, ball_at(-0.15));
  pile.advance(0.4, ball_at(-0.02));
  CHECK(pile.forces().probes.at(0).x() > 1);
  CHECK(pile.shape().vertices.row(0).mean() > 0.005);
}

TEST_CASE("A special model refuses what it cannot do") {
  const Mesh block = specimen(material_of("solid"));
  CHECK_THAT(
      input_error([&] {
        Simulator({block, {.pinned = {wall_at(0.01)}}}, material_of("solid", "granular")).advance(0.01);
      }),
      ContainsSubstring("push them"));
  CHECK_THAT(input_error([&] {
               return Simulator({sheet_of({0, 0, 0}, {1, 0, 0}, {0.1, 1, 0}, {4, 4})}, yarn_cloth());
             }),
             ContainsSubstring("right angles"));
  CHECK_THAT(
      input_error([&] {
        return Simulator({{block.vertices, {}, block.triangles, {}}}, material_of("solid", "homogenised"));
      }),
      ContainsSubstring("tetrahedra"));
  CHECK_THAT(input_error([&] { return Simulator({block}, material_of("solid", "homogenised")); }),
             ContainsSubstring("thinnest side"));
}

}  // namespace limber::test
