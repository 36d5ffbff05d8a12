#include "physics/self_collision.hpp"

#include "shapes/closest.hpp"
#include "shapes/geometry.hpp"
#include "shapes/point_index.hpp"

namespace limber {
namespace {

using Eigen::Vector3d;

/// Calls `visit(i, j)` for each column i of `queries` and the few columns j of `sites` that are nearest.
template <typename Visit>
void for_near_pairs(const Points& queries, const Points& sites, Visit visit) {
  const PointIndex index(sites);
  std::array<int, 10> found{};
  for (int i = 0; i < queries.cols(); ++i) {
    for (const int j : index.nearest(queries.col(i), found)) {
      visit(i, j);
    }
  }
}

template <typename Element>
Points centres(const std::vector<Element>& elements, const Points& points) {
  Points result = Points::Zero(3, std::ssize(elements));
  for (int i = 0; i < result.cols(); ++i) {
    for (const int corner : elements[i]) {
      result.col(i) += points.col(corner) / static_cast<double>(elements[i].size());
    }
  }
  return result;
}

}  // namespace

std::vector<Contact> self_contacts(const Mesh& rest, const Points& start, const Points& end,
                                   double thickness_m, double stiffness) {
  std::vector<Contact> contacts;

  const Points middles = centres(rest.segments, end);
  for_near_pairs(middles, middles, [&](int i, int j) {
    const Segment& first = rest.segments[i];
    const Segment& second = rest.segments[j];
    if ((j - i - 1) * span_of(first, rest.vertices).norm() < 2 * thickness_m) {
      return;  // Neighbours along the rod, or a pair that is also met the other way round.
    }
    const auto [s, t] = closest_between(first, second, end);
    Stencil separation = point_on(first, s);
    separation.add(point_on(second, t), -1);
    const Vector3d now = separation.of(end);
    if (now.norm() < 1.5 * thickness_m + std::min((now - separation.of(start)).norm(), 3 * thickness_m)) {
      const Vector3d normal = now.normalized();
      contacts.push_back(
          {separation, normal.dot(separation.of(start)) < 0 ? -normal : normal, thickness_m, stiffness});
    }
  });

  for_near_pairs(end.leftCols(rest.triangles.empty() ? 0 : end.cols()), centres(rest.triangles, end),
                 [&](int vertex, int j) {
                   const Triangle& triangle = rest.triangles[j];
                   if (std::ranges::find(triangle, vertex) != triangle.end()) {
                     return;
                   }
                   constexpr double overhang =
                       0.1;  // Leaves no crack between triangles for a vertex to slip through.
                   const Vector3d weights = barycentric(end.col(vertex), triangle, end);
                   if (weights.minCoeff() < -overhang) {
                     return;
                   }
                   Stencil separation{{vertex, 1}};
                   separation.add(point_on(triangle, weights), -1);
                   if (separation.of(rest.vertices).norm() < 3 * thickness_m) {
                     return;
                   }
                   const double side = area_vector(triangle, start).dot(separation.of(start)) < 0 ? -1 : 1;
                   contacts.push_back(
                       {separation, side * area_vector(triangle, end).normalized(), thickness_m, stiffness});
                 });
  return contacts;
}

}  // namespace limber
