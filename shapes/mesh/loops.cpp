#include "shapes/mesh/loops.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/polylines.hpp"

namespace limber::shapes {
namespace {

Eigen::Vector2d loop_point(const Points& loop, Eigen::Index i) {
  return loop.col(i < loop.cols() ? i : i - loop.cols()).head<2>();
}

double twice_area(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Eigen::Vector2d& c) {
  return (b - a).x() * (c - a).y() - (b - a).y() * (c - a).x();
}

/// The points at which two sides start that cross each other.
std::optional<Segment> first_crossing(const Points& loop) {
  const auto count = static_cast<int>(loop.cols());
  double longest = 1e-9;
  for (int i = 0; i < count; ++i) {
    longest = std::max(longest, (loop_point(loop, i + 1) - loop_point(loop, i)).norm());
  }
  for (int i = 0; i < count; ++i) {
    const Eigen::Vector2d a = loop_point(loop, i);
    const Eigen::Vector2d b = loop_point(loop, i + 1);
    for (int j = i + 2; j < count; ++j) {
      const Eigen::Vector2d c = loop_point(loop, j);
      const Eigen::Vector2d d = loop_point(loop, j + 1);
      if (twice_area(a, b, c) * twice_area(a, b, d) < 0 && twice_area(c, d, a) * twice_area(c, d, b) < 0) {
        return Segment{i, j};
      }
      j +=
          std::max(static_cast<int>((c - a).norm() / longest) - 3, 0);  // No side before that gets back here.
    }
  }
  return std::nullopt;
}

}  // namespace

double shoelace_area(const Points& loop) {
  double sum = 0;
  for (int i = 2; i < loop.cols(); ++i) {
    sum += twice_area(loop_point(loop, 0), loop_point(loop, i - 1), loop_point(loop, i));
  }
  return sum / 2;
}

Points even_loop(const Points& loop, int count) {
  Points path(3, loop.cols() + 1);
  path << loop, loop.col(0);
  return resample(path, count + 1).leftCols(count);
}

std::vector<Segment> loop_through(const std::vector<int>& vertices) {
  std::vector<Segment> segments(vertices.size());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    segments[i] = {vertices[i], vertices[(i + 1) % vertices.size()]};
  }
  return segments;
}

std::vector<Segment> reversed(std::vector<Segment> segments) {
  std::ranges::reverse(segments);
  for (Segment& segment : segments) {
    std::swap(segment[0], segment[1]);
  }
  return segments;
}

Mesh loop_mesh(Points loop) {
  std::vector<int> order(loop.cols());
  std::iota(order.begin(), order.end(), 0);
  return {std::move(loop), loop_through(order), {}, {}};
}

bool is_loop(const Mesh& mesh) {
  const std::vector<Segment>& segments = mesh.segments;
  const auto is_break = [](const Segment& one, const Segment& next) { return one[1] != next[0]; };
  return segments.size() >= 3 && !is_break(segments.back(), segments.front()) &&
         std::ranges::adjacent_find(segments, is_break) == segments.end();
}

Points loop_points(const Mesh& mesh) {
  Points loop(3, mesh.segments.size());
  for (int i = 0; i < loop.cols(); ++i) {
    loop.col(i) = mesh.vertices.col(mesh.segments[i][0]);
  }
  return loop;
}

Points loop_normals(const Points& loop) {
  Points normals(3, loop.cols());
  for (int i = 0; i < loop.cols(); ++i) {
    const Eigen::Vector2d along =
        (loop_point(loop, i + 1) - loop_point(loop, i + loop.cols() - 1)).normalized();
    normals.col(i) = Eigen::Vector3d(along.y(), -along.x(), 0);
  }
  return normals;
}

Points largest_loop(const Mesh& outlines) {
  Points largest(3, 0);
  double largest_area = 0;
  for (const Polyline& polyline : polylines_of(outlines)) {
    const Points loop = outlines.vertices(Eigen::indexing::all, polyline.vertices);
    if (const double area = shoelace_area(loop); area > largest_area) {
      largest = loop;
      largest_area = area;
    }
  }
  return largest;
}

Points untangle(Points loop) {
  while (const std::optional<Segment> crossing = first_crossing(loop)) {
    const auto [first, second] = *crossing;
    const Points between = loop.middleCols(first + 1, second - first);
    Points rest(3, loop.cols() - between.cols());
    rest.leftCols(first + 1) = loop.leftCols(first + 1);
    rest.rightCols(loop.cols() - second - 1) = loop.rightCols(loop.cols() - second - 1);
    loop = shoelace_area(between) > shoelace_area(rest) ? between : rest;
  }
  return loop;
}

}  // namespace limber::shapes
