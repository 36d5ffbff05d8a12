#include "physics/contact/self_collision.hpp"

#include "core/numbers.hpp"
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

/// The pairs of segments that may come within `gap_m` on their way, other than neighbours along the rope.
std::vector<std::array<Segment, 2>> near_pairs(const Mesh& rest, const Points& start, const Points& end,
                                               double thickness_m, double gap_m) {
  const auto count = std::ssize(rest.segments);
  Eigen::Array3Xd centres(3, count);
  Eigen::ArrayXd radii(count);
  for (int i = 0; const auto& [from, to] : rest.segments) {
    const Eigen::Matrix<double, 3, 4> corners =
        (Eigen::Matrix<double, 3, 4>() << start.col(from), start.col(to), end.col(from), end.col(to))
            .finished();
    centres.col(i) = corners.rowwise().mean();
    radii[i] = std::sqrt((corners.colwise() - centres.col(i).matrix()).colwise().squaredNorm().maxCoeff());
    ++i;
  }
  std::vector<std::array<Segment, 2>> pairs;
  std::vector<std::vector<int>> neighbours;
  for (int i = 0; i < count; ++i) {
    const Segment& first = rest.segments[i];
    const int near =
        static_cast<int>(std::ceil(2 * thickness_m / shapes::span_of(first, rest.vertices).norm())) - 1;
    int next = i + 1;  // Most near segments just follow it, and need no search.
    for (; next < count && next <= i + near + 1 && rest.segments[next][0] == rest.segments[next - 1][1];
         ++next) {
    }
    for (int j = next; j < count; ++j) {
      if ((centres.col(j) - centres.col(i)).square().sum() > square(radii[i] + radii[j] + gap_m)) {
        continue;
      }
      if (neighbours.empty()) {
        neighbours = shapes::neighbours_of(rest.vertices.cols(), rest.segments);
      }
      if (const Segment& second = rest.segments[j]; !leads_to(second, first[1], first[0], near, neighbours) &&
                                                    !leads_to(second, first[0], first[1], near, neighbours)) {
        pairs.push_back({first, second});
      }
    }
  }
  return pairs;
}

shapes::Stencil separation_of(const Segment& first, const Segment& second, const Points& nodes) {
  const auto [s, t] = shapes::closest_between(first, second, nodes);
  shapes::Stencil separation = shapes::point_on(first, s);
  separation.add(shapes::point_on(second, t), -1);
  return separation;
}

std::vector<Contact> rod_contacts(const Mesh& rest, const Points& start, const Points& end,
                                  double thickness_m, double stiffness) {
  std::vector<Contact> contacts;
  for (const auto& [first, second] : near_pairs(rest, start, end, thickness_m, 1.5 * thickness_m)) {
    const shapes::Stencil separation = separation_of(first, second, end);
    const Vector3d now = separation.of(end);
    if (now.norm() < 1.5 * thickness_m + std::min((now - separation.of(start)).norm(), 3 * thickness_m)) {
      const Vector3d normal = now.normalized();
      contacts.push_back(
          {separation, normal.dot(separation.of(start)) < 0 ? -normal : normal, thickness_m, stiffness});
    }
  }
  return contacts;
}

/// By conservative advancement: no two points of the segments close in faster than their corners do.
bool would_meet(const std::array<Segment, 2>& pair, const Points& start, const Points& end, double gap_m) {
  const std::array nodes{pair[0][0], pair[0][1], pair[1][0], pair[1][1]};
  Points corners = start(Eigen::indexing::all, nodes);
  Eigen::Matrix<double, 3, 4> moves = end(Eigen::indexing::all, nodes) - corners;
  moves.colwise() -= Vector3d(moves.rowwise().mean());
  const double speed_m = 2 * moves.colwise().norm().maxCoeff();
  double distance_m = separation_of({0, 1}, {2, 3}, corners).of(corners).norm();
  if (distance_m < gap_m / 10) {
    return false;  // Neither side is the right one.
  }
  const double least_m = std::min(gap_m, 0.9 * distance_m);
  for (double left = 1; distance_m >= least_m;) {
    const double share = (distance_m - least_m / 2) / speed_m;
    left -= share;
    if (!(left > 0)) {
      return false;
    }
    corners += share * moves;
    distance_m = separation_of({0, 1}, {2, 3}, corners).of(corners).norm();
  }
  return true;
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

Points short_of_passing(const Mesh& rest, const Points& start, Points end, double thickness_m) {
  constexpr double gap_share = 0.3;  // Of the thickness, that the axes keep between them.
  constexpr int halvings = 4;        // Of a node's step. Then it stays.
  if (thickness_m == 0 || rest.segments.empty() || !end.allFinite()) {
    return end;
  }
  const auto pairs = near_pairs(rest, start, end, thickness_m, gap_share * thickness_m);
  for (int round = 0, held = 1; held > 0; ++round) {
    held = 0;
    for (const std::array<Segment, 2>& pair : pairs) {
      if (would_meet(pair, start, end, gap_share * thickness_m)) {
        ++held;
        for (const int node : {pair[0][0], pair[0][1], pair[1][0], pair[1][1]}) {
          end.col(node) = start.col(node) + (round < halvings ? 0.5 : 0) * (end.col(node) - start.col(node));
        }
      }
    }
  }
  return end;
}

StrandContacts::StrandContacts(const Mesh& rest, double thickness_m)
    : rest_(&rest), thickness_m_(rest.segments.empty() ? 0 : thickness_m) {}

bool StrandContacts::is_clear(const Points& nodes) const {
  return thickness_m_ == 0 ||
         (leeway_m_ > 0 && (nodes - checked_).colwise().squaredNorm().maxCoeff() < square(leeway_m_));
}

void StrandContacts::linearise(const Points& nodes, Linearisation& terms) {
  constexpr double give = 0.05;  // Of a contact, as a share of the thickness.
  if (is_clear(nodes)) {
    return;
  }
  double least_m = (leeway_m_ < 0 ? 1 : 2.2) * thickness_m_;
  std::vector<Contact> contacts;
  for (const auto& [first, second] : near_pairs(*rest_, nodes, nodes, thickness_m_, least_m)) {
    const shapes::Stencil separation = separation_of(first, second, nodes);
    const Vector3d between = separation.of(nodes);
    least_m = std::min(least_m, between.norm());
    if (between.norm() < thickness_m_) {
      contacts.push_back({separation, between.normalized(), thickness_m_, 1 / square(give * thickness_m_)});
    }
  }
  checked_ = nodes;
  leeway_m_ = (least_m - thickness_m_) / 2;
  ContactEnergy(std::move(contacts), nodes, 0, 1).linearise(nodes, terms);
}

Points StrandContacts::step(const Points& start, Points end) const {
  return is_clear(start) && is_clear(end) ? end
                                          : short_of_passing(*rest_, start, std::move(end), thickness_m_);
}

}  // namespace limber::physics
