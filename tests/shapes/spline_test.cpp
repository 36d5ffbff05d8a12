#include "shapes/mapping/spline.hpp"

#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {

TEST_CASE("A spline fitted to a circle or an arc lies on it") {
  const bool closed = GENERATE(true, false);
  const Points polyline = circle(40, 900).leftCols(closed ? 900 : 600);
  const Spline spline(polyline, closed, {2, 4, 20});
  const Points vertices = spline.vertices(spline.fit(polyline));
  CHECK((vertices.colwise().norm().array() - 40).abs().maxCoeff() < 0.02);
  CHECK((vertices.col(0) - polyline.col(0)).norm() < 0.02);
  CHECK_THAT(length_of({vertices, spline.segments(), {}, {}}), WithinRel(spline.length(), 1e-3));
}

TEST_CASE("A spline has its nodes closest at corners") {
  const Points corner = to_points({{0, 100, 0}, {0, 0, 0}, {100, 0, 0}});
  const Spline spline(corner, false, {1, 3, 30});
  const std::vector<double>& breaks = spline.breaks();
  const auto after = std::ranges::upper_bound(breaks, 100.0);
  CHECK(*after - *(after - 1) < 6);
  CHECK(breaks[1] > 20);
  CHECK(largest_distance(spline.vertices(spline.fit(corner)), resample(corner, spline.vertex_count())) < 2);
}

TEST_CASE("The derivatives of a spline agree with finite differences, and its fit undoes its mapping") {
  Random random(GENERATE(1, 2, 3));
  const Spline spline(random.points(GENERATE(2, 6), GENERATE(1, 50)), GENERATE(true, false), {1, 3, 12});
  const Points nodes = random.points(spline.node_count());
  CHECK(largest_distance(spline.fit_vertices(spline.vertices(nodes)), nodes) < 1e-4);
  constexpr double step = 1e-6;
  for (int trial = 0; trial < 20; ++trial) {
    const double at = random.between(0, spline.length());
    for (const int order : {0, 1}) {
      const Eigen::Vector3d rise =
          spline.at(at + step, order).of(nodes) - spline.at(at - step, order).of(nodes);
      CHECK((spline.at(at, order + 1).of(nodes) - rise / (2 * step)).norm() < 1e-5);
    }
  }
}

}  // namespace limber::test
