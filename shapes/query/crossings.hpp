#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::shapes {

struct SegmentCrossing {
  std::array<int, 2> segments{};
  std::array<double, 2> along{};  ///< From 0 to 1 on each.
  double turn = 0;                ///< The cross product of the first's span with the second's.
};

/// Where segments that share no vertex cross in a plane, in the order of the first.
[[nodiscard]] std::vector<SegmentCrossing> crossings_of(const std::vector<Segment>& segments,
                                                        const Eigen::Matrix2Xd& points);

/// Whether a rope that is seen from the origin has a strand on top in one shape that is below in the other.
[[nodiscard]] bool differ_in_a_crossing(const std::vector<Segment>& segments, const Points& one,
                                        const Points& other);

}  // namespace limber::shapes
