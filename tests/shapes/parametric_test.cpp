// What every representation must do, and what each is by definition.

#include <limber/error.hpp>
#include <numbers>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/curves.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "shapes/parametric/fitting.hpp"
#include "shapes/parametric/sheets.hpp"
#include "shapes/parametric/solids.hpp"
#include "shapes/parametric/t_spline.hpp"
#include "shapes/parametric/template_shape.hpp"
#include "shapes/query/closest.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

using Eigen::VectorXd;

/// r = 1 + a cos 2t + b sin 3t.
Points flower(double a, double b, int count = 144) {
  Points points(3, count);
  for (int i = 0; i < count; ++i) {
    const double t = 2 * std::numbers::pi * i / count;
    points.col(i) =
        (1 + a * std::cos(2 * t) + b * std::sin(3 * t)) * Eigen::Vector3d(std::cos(t), std::sin(t), 0);
  }
  return points;
}

Mesh stretched_ball(const Eigen::Vector3d& radii) {
  Mesh solid = ball(1, 14);
  solid.vertices = radii.asDiagonal() * solid.vertices;
  return solid;
}

LearnedShape learned_flowers(int count, Random& random) {
  std::vector<Points> examples;
  examples.reserve(count);
  for (int i = 0; i < count; ++i) {
    const double a = random.between(-0.1, 0.1);
    const Points own = flower(a, random.between(-0.05, 0.05), 36);
    const double scale = random.between(5, 50);
    examples.push_back(moved(own, scale * rotation_by({0, 0, random.between(-1, 1)}), {100.0 * i, 7, 0}));
  }
  return learn_modes(examples, 2);
}

Template lens() {
  using Form = TemplatePart::Form;
  return {{{"rise", 0.4}, {"fall", 0.3}, {"x", 0.1}},
          {{.form = Form::parabola, .numbers = {"-1", "0", "1", "0", "rise"}, .is_outline = true},
           {.form = Form::spline, .numbers = {"1", "0", "0", "fall", "-1", "0"}, .is_outline = true},
           {.form = Form::circle, .numbers = {"2 * x - 1e-1", "-rise*0.5 + fall", "0.25"}}}};
}

double value_named(const ShapeInstance& figure, const std::string& name) {
  const std::vector<Parameter> parameters = figure.shape->parameters();
  return figure.values(std::ranges::find(parameters, name, &Parameter::name) - parameters.begin());
}

struct Representation {
  std::string name;
  ShapeInstance figure;
  Mesh described;  ///< What it was made from, about 2 across.
};

std::vector<Representation> all_representations() {
  Random random(1);
  const Mesh loop = loop_mesh(flower(0.15, 0.03));
  const Mesh arc{loop.vertices.leftCols(60), chain(60), {}, {}};
  const Mesh solid = moved(stretched_ball({1, 0.6, 0.45}), random.rotation(), random.point());
  Mesh sheet = flat_sheet(20, 16, 0.1);
  sheet.vertices.row(2) = 0.2 * sheet.vertices.row(0).array().sin();
  LearnedShape learned = learned_flowers(20, random);
  learned.mean = loop_mesh(learned.mean.vertices);
  const ShapeInstance modes = place_on(eigenmodes_of(learned), Freedom::plane, loop, 0.01);
  const ShapeInstance drawn =
      posed(std::make_shared<TemplateShape>(lens()), Freedom::plane, {3, 4, 0}, rotation_by({0, 0, 1}));
  return {{"bezier", bezier_curve(loop), loop},
          {"open bezier", bezier_curve(arc), arc},
          {"subdivision", subdivision_curve(loop), loop},
          {"open subdivision", subdivision_curve(arc), arc},
          {"nurbs", nurbs_curve(loop), loop},
          {"open nurbs", nurbs_curve(arc), arc},
          {"fourier", fourier_curve(loop), loop},
          {"algebraic", algebraic_curve(loop), loop},
          {"quadric", quadric_solid(solid), solid},
          {"superquadric", superquadric_solid(solid), solid},
          {"hyperquadric", hyperquadric_solid(solid), solid},
          {"harmonics", harmonic_solid(solid), solid},
          {"free form", free_form_solid(solid), solid},
          {"skeleton", skinned_solid(solid), solid},
          {"spline", spline_sheet(sheet), sheet},
          {"t-spline", t_spline_sheet(sheet), sheet},
          {"gas", gas_sheet(sheet), sheet},
          {"eigenmodes", modes, loop},
          {"template", drawn, drawn.mesh()}};
}

}  // namespace

TEST_CASE("Every representation conforms") {
  static const std::vector<Representation> representations = all_representations();
  const auto& [name, figure, described] =
      representations.at(GENERATE(range<std::size_t>(0, representations.size())));
  CAPTURE(name);
  const ParametricShape& shape = *figure.shape;
  Random random(2);
  const Eigen::MatrixXd jacobian = shape.jacobian(figure.values);
  // Other values, each of which moves the vertices by up to 0.05 and stays within its spread.
  ShapeInstance other = figure;
  for (Eigen::Index index = 0; const Parameter& parameter : shape.parameters()) {
    const double reach =
        std::min({0.05 / jacobian.col(index).cwiseAbs().maxCoeff(), parameter.spread / 2, 0.3});
    other.values[index++] += random.between(-reach, reach);
  }

  SECTION("it describes what it was made from") {
    const Points vertices =
        figure.mesh().segments.empty() ? figure.mesh().vertices : loop_points(figure.mesh());
    for (Eigen::Index vertex = 0; vertex < vertices.cols(); vertex += 7) {
      CHECK(
          (closest_on_mesh(vertices.col(vertex), described).at.of(described.vertices) - vertices.col(vertex))
              .norm() < 0.04);
    }
    CHECK_THAT(length_of(figure.mesh()) + area_of(figure.mesh()),
               WithinRel(length_of(described) + area_of(described), 0.03));
    CHECK(is_closed(figure.mesh()) == is_closed(described));
  }
  SECTION("its Jacobian agrees with central differences") {
    constexpr double step = 1e-4;
    const VectorXd way = other.values - figure.values;
    const Points change =
        shape.mesh(other.values + step * way).vertices - shape.mesh(other.values - step * way).vertices;
    CHECK((inner_products(shape.jacobian(other.values).transpose(), way) - flat(change) / (2 * step))
              .cwiseAbs()
              .maxCoeff() < 1e-4);
  }
  SECTION("it recovers known parameters from noisy points") {
    constexpr double noise = 0.002;
    const Points truth = other.mesh().vertices;
    Points targets = truth + random.points(truth.cols(), noise * std::sqrt(3.0));
    targets.row(2) *= truth.row(2).isZero() ? 0 : 1;
    const ShapeInstance found = fit_vertices(figure, targets, noise);
    CHECK((found.mesh().vertices - truth).colwise().norm().mean() < noise);
    // Each is as close as the noise and the spreads allow: within five deviations of the Cramer-Rao bound.
    Eigen::MatrixXd information = inner_products(jacobian, jacobian) / (noise * noise);
    for (Eigen::Index index = 0; const Parameter& parameter : shape.parameters()) {
      information(index, index) += 1 / std::pow(std::min(parameter.spread, 1.0), 2);
      ++index;
    }
    const VectorXd bounds =
        solve_positive(information, Eigen::MatrixXd::Identity(jacobian.cols(), jacobian.cols()))
            .diagonal()
            .cwiseSqrt();
    CHECK((found.values - other.values).cwiseQuotient(bounds).cwiseAbs().maxCoeff() < 5);
    CHECK((figure.values - other.values).cwiseQuotient(bounds).cwiseAbs().maxCoeff() > 10);
  }
}

TEST_CASE("Fourier descriptors of an ellipse are its centre and its axes") {
  const ShapeInstance figure =
      fourier_curve(loop_mesh(moved(flower(0, 0), Eigen::Vector3d(30, 20, 0).asDiagonal(), {5, 7, 0})));
  VectorXd expected = VectorXd::Zero(figure.values.size());
  expected.head<6>() << 5, 7, 30, 0, 0, 20;
  CHECK((figure.values - expected).norm() < 1e-4);
}

TEST_CASE("Curves with control points obey their definitions") {
  const Mesh loop = loop_mesh(flower(0.2, 0.1, 48));
  const auto control = [](const ShapeInstance& figure, int index) {
    return Eigen::Vector3d(figure.values[2 * index], figure.values[2 * index + 1], 0);
  };
  SECTION("a Bezier piece's middle is that of de Casteljau") {
    const ShapeInstance figure = bezier_curve(loop);
    CHECK(figure.mesh().vertices.col(3).isApprox(
        (control(figure, 0) + 3 * control(figure, 1) + 3 * control(figure, 2) + control(figure, 3)) / 8));
  }
  SECTION("subdivision tends to the cubic B-spline") {
    const ShapeInstance figure = subdivision_curve(loop);
    CHECK(figure.mesh().vertices.col(2).isApprox(
        (control(figure, 0) + 4 * control(figure, 1) + control(figure, 2)) / 6, 1e-3));
  }
  SECTION("a heavy NURBS weight draws the curve to its control point") {
    ShapeInstance figure = nurbs_curve(loop);
    figure.values[2 * 16 + 1] = 1e6;
    CHECK(figure.mesh().vertices.col(1).isApprox(control(figure, 1), 1e-4));
  }
}

TEST_CASE("An algebraic curve's vertices satisfy its equation") {
  const ShapeInstance figure = algebraic_curve(loop_mesh(flower(0.2, 0.08)));
  const Points own =
      moved(figure.mesh().vertices.colwise() - Eigen::Vector3d(figure.values[0], figure.values[1], 0),
            rotation_by({0, 0, -figure.values[2]}) / figure.values[3], Eigen::Vector3d::Zero());
  for (const auto& point : own.colwise()) {
    double sum = 0;
    for (int term = 0; term < 9; ++term) {
      const int j = term < 4 ? term : term - 4;
      const int i = (term < 4 ? 3 : 4) - j;
      const double coefficient = i == 2 && j == 2
                                     ? 8 - 3 * (value_named(figure, "x4y0") + value_named(figure, "x0y4"))
                                     : value_named(figure, "x" + std::to_string(i) + "y" + std::to_string(j));
      sum += coefficient * std::pow(point.x(), i) * std::pow(point.y(), j);
    }
    CHECK_THAT(sum, WithinAbs(1, 1e-9));
  }
}

TEST_CASE("Quadrics find the radii and the roundness of a noisy surface with no correspondences") {
  Random random(3);
  const double roundness = GENERATE(1.0, 0.5);
  Mesh solid = ball(1, 20);
  for (auto point : solid.vertices.colwise()) {
    point /= std::pow(point.array().abs().pow(2 / roundness).sum(), roundness / 2);
  }
  solid = moved(solid, random.rotation() * Eigen::Vector3d(0.05, 0.03, 0.1).asDiagonal(), random.point());
  solid.vertices += random.points(solid.vertices.cols(), 5e-4);
  const ShapeInstance figure = roundness == 1 ? quadric_solid(solid) : superquadric_solid(solid);
  CHECK_THAT(value_named(figure, "radius_x"), WithinAbs(0.05, 0.001));
  CHECK_THAT(value_named(figure, "radius_y"), WithinAbs(0.03, 0.001));
  CHECK_THAT(value_named(figure, "radius_z"), WithinAbs(0.1, 0.002));
  if (roundness < 1) {
    CHECK_THAT(value_named(figure, "roundness_along"), WithinAbs(roundness, 0.07));
    CHECK_THAT(value_named(figure, "roundness_across"), WithinAbs(roundness, 0.07));
  }
}

TEST_CASE("A gas finds the parts of a cloud, and joins none to another") {
  Points cloud(3, 400);
  cloud << flower(0, 0, 200), flower(0, 0, 200).colwise() + Eigen::Vector3d(4, 0, 0);
  const NeuralGas gas = grow_gas(cloud, 30);
  CHECK(std::abs(2 * (gas.nodes.row(0).array() > 2).count() - gas.nodes.cols()) <= 6);
  for (const auto& [from, to] : gas.edges) {
    CHECK((gas.nodes.col(from) - gas.nodes.col(to)).norm() < 1);
  }
  for (const auto& node : gas.nodes.colwise()) {
    CHECK((cloud.colwise() - node).colwise().norm().minCoeff() < 0.1);
  }
}

TEST_CASE("Learning finds the modes and the variances that made the examples, in any pose") {
  Random random(4);
  const LearnedShape learned = learned_flowers(300, random);
  REQUIRE(learned.modes.cols() == 2);
  for (int mode = 0; mode < 2; ++mode) {
    // A uniform weight within +-w has the deviation w / sqrt(3).
    const VectorXd expected =
        flat(flower(mode == 0 ? 0.1 : 0, mode == 0 ? 0 : 0.05, 36) - flower(0, 0, 36)) / std::sqrt(3.0);
    CHECK_THAT(learned.modes.col(mode).norm(), WithinRel(expected.norm(), 0.1));
    CHECK(std::abs(learned.modes.col(mode).normalized().dot(expected.normalized())) > 0.98);
  }
}

TEST_CASE("Rigid copies in space have no modes") {
  Random random(5);
  const Points points = random.points(10);
  std::vector<Points> examples(5);
  std::ranges::generate(examples, [&] { return moved(points, 3 * random.rotation(), random.point()); });
  const LearnedShape learned = learn_modes(examples, 3);
  CHECK(learned.modes.cols() == 0);
  CHECK(largest_distance(mapped(similarity(learned.mean.vertices, points, 3), learned.mean.vertices),
                         points) < 1e-9);
}

TEST_CASE("Outlines that start anywhere get points that correspond") {
  // A house, whose walls differ in height. Even spacing would put the ridge at another point each time.
  std::vector<Points> loops;
  for (int index = 0; index < 5; ++index) {
    const double eaves = 0.7 + 0.2 * index;
    Points house = to_points({{0, 0, 0}, {2, 0, 0}, {2, eaves, 0}, {0.6, eaves + 1, 0}, {0, eaves, 0}});
    std::rotate(house.data(), house.data() + 3 * index, house.data() + house.size());
    loops.push_back(house);
  }
  std::vector<Eigen::Index> ridges;
  for (const Points& points : corresponding_points(loops)) {
    points.row(1).maxCoeff(&ridges.emplace_back());
  }
  CHECK(std::ranges::max(ridges) - std::ranges::min(ridges) <= 1);
}

TEST_CASE("A template's numbers are sums of its parameters, and nothing else") {
  Template described = lens();
  const Points vertices = ShapeInstance(std::make_shared<TemplateShape>(described)).mesh().vertices;
  CHECK(vertices.rightCols(20).rowwise().mean().isApprox(Eigen::Vector3d(0.1, 0.1, 0)));
  CHECK_THAT(vertices.row(1).minCoeff(), WithinAbs(-0.4, 0.002));

  described.parts[2].numbers[0] = GENERATE("", "x * x", "y", "2 x", "1 +", "x / 2", "nan");
  CHECK_THROWS_AS(TemplateShape(described), InputError);
}

}  // namespace limber::test
