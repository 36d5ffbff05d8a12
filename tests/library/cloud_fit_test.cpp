#include <limber/trackers/cloud_fit.hpp>

#include "shapes/mesh/lattice.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/library/specimens.hpp"

namespace limber::test {
namespace {

const Eigen::Matrix3d slight_turn = Eigen::AngleAxisd(0.15, Vector3d(1, 2, 3).normalized()).matrix();
const Vector3d slight_shift(0.02, -0.015, 0.02);

double mean_distance(const Points& a, const Points& b) {
  return (a - b).colwise().norm().mean();
}

/// With 2 mm of noise, a fifth of stray points and a point that is missing.
Points scanned(const Points& skin, Random& random) {
  Points cloud(3, skin.cols() + skin.cols() / 4 + 1);
  cloud << skin + random.points(skin.cols(), 0.002),
      random.points(skin.cols() / 4, 0.3).colwise() + Vector3d(skin.rowwise().mean()),
      Vector3d::Constant(NAN);
  return cloud;
}

template <typename Predicate>
Points those_of(const Points& points, Predicate is_kept) {
  std::vector<Vector3d> kept;
  for (const auto& point : points.colwise()) {
    if (is_kept(Vector3d(point))) {
      kept.emplace_back(point);
    }
  }
  return to_points(kept);
}

}  // namespace

TEST_CASE("A fit to a poor cloud finds where each material point has gone, and the points beside it") {
  const std::string kind = GENERATE("rope", "tube", "sheet", "solid");
  const std::string view = GENERATE("whole", "with a hole", "from one side");
  CAPTURE(kind, view);
  const Specimen object = specimen(kind);
  const auto truth = [&](const Points& points) {
    return moved(object.deformed(points), slight_turn, slight_shift);
  };
  Random random(11);
  const Points seen = those_of(object.skin(4000, random), [&](const Vector3d& point) {
    if (view == "with a hole") {
      return point.x() < 0.02 || point.x() > 0.1 || point.y() > 0.05;
    }
    return view == "whole" || kind == "sheet" || point.z() + 0.6 * point.y() >= 0;
  });
  const Points cloud = scanned(truth(seen), random);
  const CloudFit fit = fit_to_cloud(object.shape, cloud);

  const Points& vertices = object.shape.vertices;
  const double error_m = mean_distance(fit.mesh.vertices, truth(vertices));
  CAPTURE(error_m, mean_distance(vertices, truth(vertices)));
  CHECK(error_m < (kind == "tube" ? 0.004 : 0.002));
  CHECK(largest_distance(fit.mesh.vertices, truth(vertices)) < 0.008);
  CHECK(fit.mesh.triangles == object.shape.triangles);
  CHECK(fit.mesh.segments == object.shape.segments);

  // Up to 26 mm away, and for the solid also inside.
  const Points beside = object.skin(200, random) + random.points(200, 0.015);
  CHECK(mean_distance(fit.warp(beside), truth(beside)) < error_m + 0.001);

  CHECK(fit.gaps_m.head(seen.cols()).mean() < 0.002);
  CHECK(fit.gaps_m.segment(seen.cols(), seen.cols() / 4).mean() > 0.1);
  CHECK(std::isnan(fit.gaps_m[cloud.cols() - 1]));
}

TEST_CASE("A fit finds a shape in any pose, in any unit, from a part of it") {
  // A wedge that is bent sideways, so that no two poses are alike.
  Specimen wedge = specimen(GENERATE("sheet", "solid"));
  for (auto vertex : wedge.shape.vertices.colwise()) {
    vertex.y() = vertex.y() * (1 + 2.5 * vertex.x()) + 1.5 * vertex.x() * vertex.x();
    vertex.z() = vertex.z() * (1 + 6 * vertex.y()) + 3 * vertex.y() * vertex.y();
  }
  wedge.deform = [](const Vector3d& point) { return rolled(point, 0.6); };
  Random random(12);
  const Eigen::Matrix3d turn = random.rotation();
  const auto truth = [&](const Points& points) { return moved(wedge.deformed(points), turn, {1, 2, 3}); };
  const Points seen =
      those_of(wedge.skin(3000, random), [](const Vector3d& point) { return point.x() > -0.11; });

  Mesh in_mm = wedge.shape;
  in_mm.vertices *= 1000;
  const CloudFit fit = fit_to_cloud(in_mm, 1000 * scanned(truth(seen), random), {.finds_pose = true});
  // With one end unseen the sheet can slide a little. A wrong pose is ten times as far off.
  CHECK(mean_distance(fit.warp(1000 * seen), 1000 * truth(seen)) < 10);
}

TEST_CASE("What a cloud does not show keeps its curve") {
  Mesh ring;
  ring.vertices = circle(0.1, 60);
  ring.segments = chain(60);
  ring.segments.push_back({59, 0});
  Mesh hook = ring;
  hook.vertices.conservativeResize(Eigen::NoChange, 45);
  hook.segments = chain(45);
  Mesh gutter = specimen("sheet").shape;
  for (auto vertex : gutter.vertices.colwise()) {
    vertex = rolled(vertex, 0.2);
  }
  const Specimen object{std::vector{ring, hook, gutter}[GENERATE(0, 1, 2)], {}};
  Random random(13);
  const Vector3d lift(0, 0, 0.01);
  const Points seen =
      those_of(object.skin(3000, random), [](const Vector3d& point) { return point.x() < 0.04; });
  const CloudFit fit = fit_to_cloud(object.shape, seen.colwise() + lift);
  CHECK(largest_distance(fit.mesh.vertices, object.shape.vertices.colwise() + lift) < 0.008);
}

TEST_CASE("A soft solid stretches to its cloud, and a stiff one does not") {
  Mesh block = block_of({-0.1, -0.04, -0.03}, {0.2, 0.08, 0.06}, {4, 2, 2});
  Random random(14);
  const Points cloud = Vector3d(1.15, 1, 1).asDiagonal() * Specimen{block, {}}.skin(3000, random);
  block.triangles.clear();
  const auto length_with = [&](double stiffness) {
    const Eigen::VectorXd along = fit_to_cloud(block, cloud, {.stiffness = stiffness}).mesh.vertices.row(0);
    return along.maxCoeff() - along.minCoeff();
  };
  CHECK_THAT(length_with(0.1), WithinAbs(0.23, 0.005));
  CHECK_THAT(length_with(1e4), WithinAbs(0.2, 0.005));
}

TEST_CASE("A warp has no seams, and passes over a point that is missing") {
  const Specimen object = specimen(GENERATE("rope", "sheet", "solid"));
  Random random(15);
  const CloudFit fit = fit_to_cloud(object.shape, object.deformed(object.skin(2000, random)));
  constexpr int steps = 4000;
  const Points path = moved(straight_rope(steps + 1, 0.4).vertices, slight_turn, {-0.2, -0.02, 0.01});
  const Points warped = fit.warp(path);
  CHECK(largest_distance(warped.leftCols(steps), warped.rightCols(steps)) < 1.5 * 0.4 / steps);
  CHECK(fit.warp(Points::Constant(3, 1, NAN)).hasNaN());
  CHECK(fit.warp(Points(3, 0)).cols() == 0);
}

TEST_CASE("A fit that cannot be made says why") {
  Mesh rope = straight_rope(20, 0.5);
  Points cloud = straight_rope(200, 0.5).vertices;
  CloudFitOptions options;
  const auto message = [&] { return input_error([&] { return fit_to_cloud(rope, cloud, options); }); };
  REQUIRE(message() == "(no error)");

  SECTION("bare points") {
    rope.segments.clear();
    CHECK_THAT(message(), ContainsSubstring("give it segments"));
  }
  SECTION("a missing vertex") {
    rope.segments.push_back({19, 20});
    CHECK_THAT(message(), ContainsSubstring("from zero"));
  }
  SECTION("two pieces") {
    rope.segments.erase(rope.segments.begin() + 7);
    CHECK_THAT(message(), ContainsSubstring("one curve"));
  }
  SECTION("no points") {
    cloud.rightCols(195).setConstant(NAN);
    CHECK_THAT(message(), ContainsSubstring("5 finite points"));
  }
  SECTION("another unit") {
    cloud *= GENERATE(1000.0, 0.001);
    CHECK_THAT(message(), ContainsSubstring("one unit"));
  }
  SECTION("no stiffness") {
    options.stiffness = 0;
    CHECK_THAT(message(), ContainsSubstring("stiffness"));
  }
}

}  // namespace limber::test
