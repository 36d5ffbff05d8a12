#include "shapes/query/crossings.hpp"

#include <algorithm>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {

std::vector<SegmentCrossing> crossings_of(const std::vector<Segment>& segments,
                                          const Eigen::Matrix2Xd& points) {
  const auto cross = [](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
    return a.x() * b.y() - a.y() * b.x();
  };
  std::vector<SegmentCrossing> crossings;
  for (int i = 0; i < std::ssize(segments); ++i) {
    const auto [a, b] = segments[i];
    const Eigen::Vector2d first = points.col(b) - points.col(a);
    for (int j = i + 1; j < std::ssize(segments); ++j) {
      const auto [c, d] = segments[j];
      const Eigen::Vector2d second = points.col(d) - points.col(c);
      const Eigen::Vector2d between = points.col(c) - points.col(a);
      const double turn = cross(first, second);
      if (turn == 0 || a == c || a == d || b == c || b == d) {
        continue;
      }
      const std::array along{cross(between, second) / turn, cross(between, first) / turn};
      if (std::ranges::all_of(along, [](double share) { return share >= 0 && share < 1; })) {
        crossings.push_back({{i, j}, along, turn});
      }
    }
  }
  return crossings;
}

bool differ_in_a_crossing(const std::vector<Segment>& segments, const Points& one, const Points& other) {
  const auto writhe_of = [&](const Points& vertices) {
    int writhe = 0;
    for (const auto& [pair, along, turn] : crossings_of(segments, vertices.colwise().hnormalized())) {
      const double behind_m = point_on(segments[pair[1]], along[1]).of(vertices).z() -
                              point_on(segments[pair[0]], along[0]).of(vertices).z();
      writhe += turn * behind_m < 0 ? 1 : -1;
    }
    return writhe;
  };
  // Of the moves that strands can make, only a curl changes the writhe, and by 1.
  return std::abs(writhe_of(one) - writhe_of(other)) >= 2;
}

}  // namespace limber::shapes
