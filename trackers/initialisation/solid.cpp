#include "trackers/initialisation/solid.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/point_index.hpp"
#include "vision/depth/survey.hpp"

namespace limber::tracking {
namespace {

using Eigen::ArrayXd;
using Eigen::Vector3d;

/// The vertices of the visible side, as a graph.
struct Web {
  std::vector<std::vector<int>> neighbours;
  std::vector<bool> on_outline;

  explicit Web(const Mesh& front) : neighbours(front.vertices.cols()), on_outline(neighbours.size()) {
    for (const shapes::Edge& edge : shapes::edges_of(front.triangles)) {
      const auto [a, b] = edge.ends;
      neighbours[a].push_back(b);
      neighbours[b].push_back(a);
      if (edge.on_border()) {
        on_outline[a] = on_outline[b] = true;
      }
    }
  }

  /// Sets each inner value to the mean of its neighbours plus `source`, `sweeps` times over.
  [[nodiscard]] ArrayXd relaxed(ArrayXd values, double source, int sweeps) const {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int i = 0; i < values.size(); ++i) {
        if (!on_outline[i]) {
          double sum = 0;
          for (const int neighbour : neighbours[i]) {
            sum += values[neighbour];
          }
          values[i] = sum / static_cast<double>(neighbours[i].size()) + source;
        }
      }
    }
    return values;
  }
};

/// The thickness of a balloon with this outline: the root of a solution of Poisson's equation, which is exact
/// for a cylinder and slightly thin for a sphere.
ArrayXd balloon_thickness(const Mesh& front, const Web& web) {
  const auto count = static_cast<int>(front.vertices.cols());
  const Points flattened =
      front.vertices.array().rowwise() / front.vertices.row(2).array() * front.vertices.row(2).mean();
  const double spacing_m = shapes::mean_length(shapes::links_of(front), flattened);
  return (8 * web.relaxed(ArrayXd::Zero(count), square(spacing_m) / 4, count)).sqrt();
}

/// How far behind each vertex its ray stays beneath some part of the visible side.
ArrayXd thickness_beneath(const Mesh& front, const Plane& table) {
  const double spacing_m = shapes::mean_length(shapes::links_of(front), front.vertices);
  const auto footprint = [&](const Vector3d& point) -> Vector3d {
    return point - table.height_of(point) * table.normal;
  };
  Points footprints = front.vertices;
  for (auto point : footprints.colwise()) {
    point = footprint(point);
  }
  const shapes::PointIndex index(footprints);
  const auto is_beneath = [&](const Vector3d& point) {
    std::array<int, shapes::PointIndex::most_neighbours> found{};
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

ArrayXd thickness_of(const Mesh& front, const Web& web, const vision::Observation& frame,
                     const std::optional<Plane>& table) {
  constexpr int smoothing_sweeps = 3;
  constexpr double boundless_m = 1e9;
  const ArrayXd depth = front.vertices.row(2);
  ArrayXd room(depth.size());
  for (int i = 0; i < room.size(); ++i) {
    const double table_m =
        table ? vision::depth_of(*table, frame.camera, frame.camera.project(front.vertices.col(i))) : 0;
    room[i] = table_m > 0 ? table_m - depth[i] : boundless_m;
  }
  ArrayXd thickness = balloon_thickness(front, web);
  if (table && (room - thickness).minCoeff() < 3 * frame.depth_noise_m(depth.mean())) {
    // Smoothed, or every ear and corner would stand on a pillar of its own.
    thickness = thickness.max(web.relaxed(thickness_beneath(front, *table), 0, smoothing_sweeps));
  }
  return thickness.min(room).max(frame.pixel_size_m(depth.mean()));
}

}  // namespace

Mesh complete_solid(const Mesh& front, const vision::Observation& frame, const std::optional<Plane>& table) {
  const auto count = static_cast<int>(front.vertices.cols());
  const Web web(front);
  const std::vector<bool>& on_outline = web.on_outline;
  const ArrayXd thickness = thickness_of(front, web, frame, table);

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

}  // namespace limber::tracking
