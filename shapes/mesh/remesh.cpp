#include "shapes/mesh/remesh.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <map>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {
namespace {

using Eigen::Vector3d;

/// Drops the vertices that no triangle uses.
Mesh surface_of(Points vertices, std::vector<Triangle> triangles) {
  std::vector<int> used;
  std::vector<bool> is_used(vertices.cols());
  for (const Triangle& triangle : triangles) {
    for (const int corner : triangle) {
      if (!is_used[corner]) {
        is_used[corner] = true;
        used.push_back(corner);
      }
    }
  }
  return with_vertices({std::move(vertices), {}, std::move(triangles), {}}, used);
}

/// Vertices that become one. It lies nearest to the planes of their triangles (Lindstrom 2000), because their
/// mean would round every corner and shrink the shape.
class Cluster {
 public:
  void add(const Vector3d& vertex, const Vector3d& triangle_area) {
    constexpr double towards_mean = 1e-2;  // Settles the directions along which the planes do not care.
    const Eigen::Matrix3d pull = triangle_area * triangle_area.normalized().transpose() +
                                 (towards_mean * triangle_area.norm() + 1e-30) * Eigen::Matrix3d::Identity();
    pulls_ += pull;
    targets_ += pull * vertex;
  }

  [[nodiscard]] Vector3d position() const { return pulls_.inverse() * targets_; }

 private:
  Eigen::Matrix3d pulls_ = Eigen::Matrix3d::Zero();
  Vector3d targets_ = Vector3d::Zero();
};

/// Merges the vertices that share a cell of a grid (Rossignac and Borrel 1993).
Mesh merge_within_cells(const Mesh& surface, const std::vector<Edge>& border, double cell_m) {
  const Vector3d origin = surface.vertices.rowwise().minCoeff();
  std::map<std::array<double, 3>, int> cells;
  std::vector<int> cluster_of;
  for (const auto& vertex : surface.vertices.colwise()) {
    const Vector3d cell = ((vertex - origin) / cell_m).array().floor();
    cluster_of.push_back(cells.try_emplace({cell.x(), cell.y(), cell.z()}, cells.size()).first->second);
  }
  std::vector<Cluster> clusters(cells.size());
  std::vector<Triangle> triangles;
  for (const Triangle& triangle : surface.triangles) {
    const Vector3d area = area_vector(triangle, surface.vertices);
    for (const int corner : triangle) {
      clusters[cluster_of[corner]].add(surface.vertices.col(corner), area);
    }
    const auto [a, b, c] =
        Triangle{cluster_of[triangle[0]], cluster_of[triangle[1]], cluster_of[triangle[2]]};
    if (a != b && b != c && c != a) {
      triangles.push_back({a, b, c});
    }
  }
  // A plane that stands on each edge of the border keeps that from shrinking.
  for (const Edge& edge : border) {
    const Vector3d normal = area_vector(surface.triangles[edge.triangles[0]], surface.vertices).normalized();
    for (const int end : edge.ends) {
      clusters[cluster_of[end]].add(surface.vertices.col(end),
                                    10 * cell_m * span_of(edge.ends, surface.vertices).cross(normal));
    }
  }
  std::vector<Vector3d> vertices(clusters.size());
  std::ranges::transform(clusters, vertices.begin(), &Cluster::position);
  return surface_of(to_points(vertices), std::move(triangles));
}

}  // namespace

Mesh subdivide(const Mesh& surface, double longest_edge_m) {
  std::vector<Vector3d> vertices(surface.vertices.colwise().begin(), surface.vertices.colwise().end());
  // Both triangles at a long edge come to split it, so sharing its midpoint leaves no crack.
  std::map<std::pair<int, int>, int> midpoints;
  std::vector<Triangle> pending = surface.triangles;
  std::vector<Triangle> done;
  while (!pending.empty()) {
    Triangle triangle = pending.back();
    pending.pop_back();
    const auto side = [&](int k) { return (vertices[triangle[(k + 1) % 3]] - vertices[triangle[k]]).norm(); };
    const int longest = std::max({0, 1, 2}, [&](int j, int k) { return side(j) < side(k); });
    std::rotate(triangle.begin(), triangle.begin() + longest, triangle.end());
    if (side(0) <= longest_edge_m) {
      done.push_back(triangle);
      continue;
    }
    const auto [a, b, c] = triangle;
    const auto [middle, is_new] = midpoints.try_emplace(std::minmax(a, b), vertices.size());
    if (is_new) {
      vertices.push_back(((vertices[a] + vertices[b]) / 2).eval());
    }
    pending.push_back({a, middle->second, c});
    pending.push_back({middle->second, b, c});
  }
  return surface_of(to_points(vertices), std::move(done));
}

Mesh simplify(const Mesh& surface, int most_triangles) {
  Mesh simple = surface_of(surface.vertices, surface.triangles);
  std::vector<Edge> border = edges_of(surface.triangles);
  std::erase_if(border, [](const Edge& edge) { return !edge.on_border(); });
  // A surface has about two triangles to each cell that it crosses.
  double cell_m = std::max(std::sqrt(2 * area_of(surface) / most_triangles), 1e-9);
  for (; std::ssize(simple.triangles) > most_triangles; cell_m *= 1.07) {
    simple = merge_within_cells(surface, border, cell_m);
  }
  return simple;
}

}  // namespace limber::shapes
