#include "trackers/start/solid.hpp"

#include "shapes/geometry.hpp"
#include "shapes/point_index.hpp"
#include "vision/survey.hpp"

namespace limber {
namespace {

using Eigen::ArrayXd;
using Eigen::Vector3d;

/// The thickness of a balloon with this outline: the root of a solution of Poisson's equation, which is exact
/// for a cylinder and slightly thin for a sphere.
ArrayXd balloon_thickness(const Mesh& front, const std::vector<Edge>& edges,
                          const std::vector<bool>& on_outline) {
  const auto count = static_cast<int>(front.vertices.cols());
  const double distance_m = front.vertices.row(2).mean();
  std::vector<std::vector<int>> neighbours(count);
  double spacing_m = 0;
  for (const Edge& edge : edges) {
    const auto [a, b] = edge.ends;
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
    spacing_m +=
        distance_m *
        (front.vertices.col(a) / front.vertices(2, a) - front.vertices.col(b) / front.vertices(2, b)).norm();
  }
  spacing_m /= static_cast<double>(edges.size());
  ArrayXd potential = ArrayXd::Zero(count);
  for (int sweep = 0; sweep < count; ++sweep) {
    for (int i = 0; i < count; ++i) {
      double sum = 0;
      for (const int neighbour : neighbours[i]) {
        sum += potential[neighbour];
      }
      potential[i] =
          on_outline[i] ? 0 : sum / static_cast<double>(neighbours[i].size()) + square(spacing_m) / 4;
    }
  }
  return (8 * potential).sqrt();
}

/// How far behind each vertex its ray stays beneath some part of the visible side.
ArrayXd thickness_beneath(const Mesh& front, const Plane& table) {
  const double spacing_m = mean_length(links_of(front), front.vertices);
  const auto footprint = [&](const Vector3d& point) -> Vector3d {
    return point - table.height_of(point) * table.normal;
  };
  Points footprints = front.vertices;
  for (auto point : footprints.colwise()) {
    point = footprint(point);
  }
  const PointIndex index(footprints);
  const auto is_beneath = [&](const Vector3d& point) {
    std::array<int, PointIndex::most_neighbours> found{};
    return table.height_of(point) > -spacing_m &&
           std::ranges::any_of(index.nearest(footprint(point), found), [&](int i) {
             return (footprints.col(i) - footprint(point)).norm() < spacing_m &&
                    table.height_of(front.vertices.col(i)) > table.height_of(point);
           });
  };
  ArrayXd thickness = ArrayXd::Zero(front.vertices.cols());
  for (int i = 0; i < thickness.size(); ++i) {
    const Vector3d point = front.vertices.col(i);
    while (is_beneath(point * (1 + (thickness[i] + spacing_m) / point.z()))) {
      thickness[i] += spacing_m;
    }
  }
  return thickness;
}

ArrayXd thickness_on_table(const Mesh& front, const ArrayXd& rounded, const Observation& frame,
                           const Plane& table) {
  ArrayXd room(rounded.size());
  for (int i = 0; i < room.size(); ++i) {
    const double depth_m = depth_of(table, frame.camera, frame.camera.project(front.vertices.col(i)));
    room[i] = depth_m > 0 ? depth_m - front.vertices(2, i) : 1e9;
  }
  const double distance_m = front.vertices.row(2).mean();
  if ((room - rounded).minCoeff() > 3 * frame.depth_noise_m(distance_m)) {
    return rounded;
  }
  return rounded.max(thickness_beneath(front, table)).min(room).max(frame.pixel_size_m(distance_m));
}

}  // namespace

Mesh complete_solid(const Mesh& front, const Observation& frame, const std::optional<Plane>& table) {
  const auto count = static_cast<int>(front.vertices.cols());
  const std::vector<Edge> edges = edges_of(front.triangles);
  std::vector<bool> on_outline(count);
  for (const Edge& edge : edges) {
    if (edge.on_border()) {
      on_outline[edge.ends[0]] = on_outline[edge.ends[1]] = true;
    }
  }
  ArrayXd thickness = balloon_thickness(front, edges, on_outline);
  if (table) {
    thickness = thickness_on_table(front, thickness, frame, *table);
  }

  Mesh solid = front;
  solid.vertices.conservativeResize(3, count + std::ranges::count(on_outline, false));
  std::vector<int> twin(count);
  for (int i = 0, next = count; i < count; ++i) {
    twin[i] = on_outline[i] ? i : next++;
    solid.vertices.col(twin[i]) =
        front.vertices.col(i) * (on_outline[i] ? 1 : 1 + thickness[i] / front.vertices(2, i));
  }
  for (const auto& [a, b, c] : front.triangles) {
    solid.triangles.push_back({twin[a], twin[c], twin[b]});
  }
  return solid;
}

}  // namespace limber
