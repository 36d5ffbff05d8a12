#include "physics/contact/self_collision.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/box_tree.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

/// Whether a way of at most `steps` links leads from one vertex to one of the others, without turning back.
// NOLINTNEXTLINE(misc-no-recursion): a few steps deep.
bool leads_to(const Segment& others, int vertex, int last, int steps,
              const std::vector<std::vector<int>>& neighbours) {
  bool is_found = vertex == others[0] || vertex == others[1];
  for (const int next : neighbours[vertex]) {
    is_found =
        is_found || (steps > 0 && next != last && leads_to(others, next, vertex, steps - 1, neighbours));
  }
  return is_found;
}

std::vector<Contact> rod_contacts(const Mesh& rest, const Points& start, const Points& end,
                                  double thickness_m, double stiffness) {
  std::vector<Contact> contacts;
  const std::vector<Eigen::AlignedBox3d> boxes = shapes::swept_boxes(rest.segments, start, end);
  const shapes::BoxTree tree(boxes);
  const std::vector<std::vector<int>> neighbours = shapes::neighbours_of(rest.vertices.cols(), rest.segments);
  for (int i = 0; i < std::ssize(boxes); ++i) {
    const Segment& first = rest.segments[i];
    const int near =
        static_cast<int>(std::ceil(2 * thickness_m / shapes::span_of(first, rest.vertices).norm())) - 1;
    tree.for_each_meeting(shapes::widened(boxes[i], 2 * thickness_m), [&](int j) {
      const Segment& second = rest.segments[j];
      if (j <= i || leads_to(second, first[1], first[0], near, neighbours) ||
          leads_to(second, first[0], first[1], near, neighbours)) {
        return;  // A pair that is also met the other way round, or neighbours along the rope.
      }
      const auto [s, t] = shapes::closest_between(first, second, end);
      shapes::Stencil separation = shapes::point_on(first, s);
      separation.add(shapes::point_on(second, t), -1);
      const Vector3d now = separation.of(end);
      if (now.norm() < 1.5 * thickness_m + std::min((now - separation.of(start)).norm(), 3 * thickness_m)) {
        const Vector3d normal = now.normalized();
        contacts.push_back(
            {separation, normal.dot(separation.of(start)) < 0 ? -normal : normal, thickness_m, stiffness});
      }
    });
  }
  return contacts;
}

std::vector<Contact> surface_contacts(const Mesh& rest, const Points& start, const Points& end,
                                      double thickness_m, double stiffness) {
  constexpr double overhang = 0.1;  // Leaves no crack between triangles for a vertex to slip through.
  std::vector<Contact> contacts;
  const shapes::BoxTree tree(shapes::swept_boxes(rest.triangles, start, end));
  for (int vertex = 0; vertex < end.cols(); ++vertex) {
    const auto swept = Eigen::AlignedBox3d(Vector3d(start.col(vertex))).extend(Vector3d(end.col(vertex)));
    tree.for_each_meeting(shapes::widened(swept, 3 * thickness_m), [&](int j) {
      const Triangle& triangle = rest.triangles[j];
      if (std::ranges::find(triangle, vertex) != triangle.end()) {
        return;
      }
      const Vector3d weights = shapes::barycentric(end.col(vertex), triangle, end);
      if (weights.minCoeff() < -overhang) {
        return;
      }
      shapes::Stencil separation{{vertex, 1}};
      separation.add(shapes::point_on(triangle, weights), -1);
      if (separation.of(rest.vertices).norm() < 3 * thickness_m) {
        return;
      }
      const double side = shapes::area_vector(triangle, start).dot(separation.of(start)) < 0 ? -1 : 1;
      contacts.push_back(
          {separation, side * shapes::area_vector(triangle, end).normalized(), thickness_m, stiffness});
    });
  }
  return contacts;
}

}  // namespace

std::vector<Contact> self_contacts(const Mesh& rest, const Points& start, const Points& end,
                                   double thickness_m, double stiffness) {
  return (rest.triangles.empty() ? rod_contacts : surface_contacts)(rest, start, end, thickness_m, stiffness);
}

}  // namespace limber::physics
