#include <numeric>

#include "shapes/query/closest.hpp"
#include "shapes/query/point_index.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {

using Eigen::Matrix3d;
using Eigen::Vector3d;

TEST_CASE("No point of a triangle is closer than the closest") {
  constexpr int steps = 30;
  const Triangle triangle{0, 1, 2};
  const int seed = GENERATE(range(0, 40));
  Random random(seed);
  Points corners = random.points(3);
  if (seed % 4 == 0) {
    corners.col(2) = corners.col(seed % 8 == 0 ? 0 : 1) / 2 + corners.col(0) / 2;  // It has no area.
  }
  const Vector3d point = random.point();

  const Vector3d weights = closest_on_triangle(point, triangle, corners);
  CHECK(weights.minCoeff() >= 0);
  CHECK(weights.sum() == Approx(1));
  double least = 1e9;
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) {
      least = std::min(least, (corners * Vector3d(i, j, steps - i - j) / steps - point).norm());
    }
  }
  CHECK((corners * weights - point).norm() <= least + 1e-12);
}

TEST_CASE("No two points of two segments are closer than the closest") {
  constexpr int steps = 30;
  const int seed = GENERATE(range(0, 40));
  Points ends = Random(seed).points(4);
  if (seed % 4 == 0) {
    ends.col(3) = ends.col(2) + seed % 8 * (ends.col(1) - ends.col(0)) / 3;  // Parallel, or a mere point.
  }
  const auto distance = [&](double s, double t) {
    return (point_on({0, 1}, s).of(ends) - point_on({2, 3}, t).of(ends)).norm();
  };

  const auto [s, t] = closest_between({0, 1}, {2, 3}, ends);
  CHECK(std::min(s, t) >= 0);
  CHECK(std::max(s, t) <= 1);
  double least = 1e9;
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; j <= steps; ++j) {
      least = std::min(least, distance(1.0 * i / steps, 1.0 * j / steps));
    }
  }
  CHECK(distance(s, t) <= least + 1e-12);
}

TEST_CASE("The closest point of a sheet or a rope has the coordinates clamped to it") {
  const Vector3d point = Random(GENERATE(range(0, 20))).point(1.5);
  const auto closest = [&](const Mesh& mesh) { return closest_on_mesh(point, mesh).at.of(mesh.vertices); };
  const double x = std::clamp(point.x(), 0.0, 1.0);
  CHECK((closest(flat_sheet(5, 5, 0.25)) - Vector3d(x, std::clamp(point.y(), 0.0, 1.0), 0)).norm() < 1e-12);
  CHECK((closest(straight_rope(7, 1)) - Vector3d(x, 0, 0)).norm() < 1e-12);
}

TEST_CASE("Length, area and volume have their closed forms in any pose") {
  Random random(GENERATE(1, 2));
  const Matrix3d turn = random.rotation();
  const Vector3d shift = random.point(5);
  CHECK(length_of(moved(straight_rope(9, 1.7), turn, shift)) == Approx(1.7));
  CHECK(area_of(moved(flat_sheet(4, 6, 0.1), turn, shift)) == Approx(0.3 * 0.5));
  CHECK(area_of(moved(box(2, 3, 5), turn, shift)) == Approx(2 * (2 * 3 + 3 * 5 + 5 * 2)));
  CHECK(volume_of(moved(box(2, 3, 5), turn, shift)) == Approx(2 * 3 * 5));
  CHECK_THAT(volume_of(moved(ball(1), turn, shift)), WithinRel(4 * pi / 3, 0.015));
}

TEST_CASE("The normals of a ball point away from its centre") {
  const Mesh unit_ball = ball(1);
  CHECK(largest_distance(vertex_normals(unit_ball), unit_ball.vertices) < 0.05);
}

TEST_CASE("Edges obey Euler's formula, and only an open surface has a border") {
  const auto border_count = [](const Mesh& mesh) {
    return std::ranges::count_if(edges_of(mesh.triangles), &Edge::on_border);
  };
  const auto characteristic = [](const Mesh& mesh) {
    return mesh.vertices.cols() - std::ssize(links_of(mesh)) + std::ssize(mesh.triangles);
  };
  CHECK(characteristic(box(1, 1, 1)) == 2);
  CHECK(border_count(box(1, 1, 1)) == 0);
  CHECK(characteristic(flat_sheet(4, 6, 1)) == 1);
  CHECK(border_count(flat_sheet(4, 6, 1)) == 2 * (3 + 5));
}

TEST_CASE("Resampling spaces points evenly, past corners and repeated points") {
  const Points uneven = to_points({{0, 0, 0}, {0, 0, 0}, {0.3, 0, 0}, {2, 0, 0}, {2, 2, 0}, {2, 2, 0}});
  const Points even = to_points({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {2, 1, 0}, {2, 2, 0}});
  CHECK(largest_distance(resample(uneven, 5), even) < 1e-12);
}

TEST_CASE("The principal axes of a box are its edges, longest first") {
  const Matrix3d turn = Random(GENERATE(1, 2, 3)).rotation();
  const Matrix3d axes = principal_axes(moved(box(5, 3, 2), turn, {7, 8, 9}).vertices);
  CHECK((turn.transpose() * axes).cwiseAbs().isIdentity(1e-6));
  CHECK(axes.determinant() == Approx(1));
}

TEST_CASE("The nearest rotation is U V^T of the singular value decomposition") {
  Random random(GENERATE(range(0, 10)));
  // Rigid, stretched, nearly flat, flat, mirrored and tiny.
  const Vector3d stretches = GENERATE(Vector3d(1, 1, 1), Vector3d(3, 1, 0.5), Vector3d(2, 1, 0.06),
                                      Vector3d(2, 1, 0), Vector3d(2, 1, -0.5), Vector3d(3e-9, 2e-9, 1e-9));
  // Building the matrix from its factors needs no solver to trust.
  const Matrix3d left = random.rotation();
  const Matrix3d right = random.rotation();
  CHECK((nearest_rotation(left * stretches.asDiagonal() * right) - left * right).norm() < 1e-8);
}

TEST_CASE("The point index finds what sorting by distance finds") {
  const int count = GENERATE(0, 1, 5, 400);
  Random random(count);
  const Points points = random.points(count);
  const PointIndex index(points);
  for (int trial = 0; trial < 10; ++trial) {
    const Vector3d query = random.point(1.5);
    std::vector<int> sorted(count);
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::sort(sorted, {}, [&](int i) { return (points.col(i) - query).norm(); });
    sorted.resize(std::min(count, PointIndex::most_neighbours));

    std::array<int, PointIndex::most_neighbours> room{};
    const std::span<int> found = index.nearest(query, room);
    CHECK(std::vector(found.begin(), found.end()) == sorted);
  }
}

}  // namespace limber::test
