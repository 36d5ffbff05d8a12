#include "trackers/level_set/uncertainty.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

/// At most a few dozen.
Points seen_vertices(const Result& result) {
  const std::ptrdiff_t stride = std::ranges::count(result.vertex_visible, true) / 48 + 1;
  std::vector<Eigen::Vector3d> seen;
  for (int vertex = 0, count = 0; result.status == Status::tracked && vertex < result.mesh.vertices.cols();
       ++vertex) {
    if (result.vertex_visible[vertex] && count++ % stride == 0) {
      seen.emplace_back(result.mesh.vertices.col(vertex));
    }
  }
  return shapes::to_points(seen);
}

}  // namespace

double deformation_between(const std::vector<TrackedPoint>& earlier, const std::vector<TrackedPoint>& later) {
  if (earlier.size() != later.size() || later.empty()) {
    return 0;
  }
  Points steps(3, later.size());
  for (int index = 0; index < steps.cols(); ++index) {
    steps.col(index) = later[index].position - earlier[index].position;
  }
  return (steps.colwise() - steps.rowwise().mean()).colwise().norm().mean();
}

void update_uncertainty(Result& result, const std::vector<TrackedPoint>& earlier, double step_s,
                        double noise) {
  constexpr double sizes_per_s = 0.03;  // At which an unseen hand may move what seems still.
  constexpr double lost_sizes_per_s = 0.3;
  constexpr double share_of_speed = 0.4;
  constexpr double share_of_gap = 0.25;
  constexpr double healing = 0.6;  // Of the excess, in each frame in which it is seen.
  std::vector<TrackedPoint>& points = result.points;
  const bool has_past = earlier.size() == points.size();
  const double size = result.mesh.vertices.cols() > 0 ? shapes::diagonal_of(result.mesh.vertices) : noise;
  const Points seen = seen_vertices(result);

  double travel = 0;
  for (std::size_t index = 0; has_past && index < points.size(); ++index) {
    travel += (points[index].position - earlier[index].position).norm() / static_cast<double>(points.size());
  }
  const double growth = share_of_speed * travel +
                        (result.status == Status::tracked ? sizes_per_s : lost_sizes_per_s) * size * step_s;
  for (std::size_t index = 0; index < points.size(); ++index) {
    TrackedPoint& point = points[index];
    const double before = has_past ? std::max(earlier[index].uncertainty, noise) : noise;
    if (point.visible && result.status == Status::tracked) {
      point.uncertainty = before + healing * (noise - before);
    } else {
      const double most =
          seen.cols() == 0
              ? 2 * noise + size
              : 2 * noise + share_of_gap * (seen.colwise() - point.position).colwise().norm().minCoeff();
      point.uncertainty = most > before ? most + (before - most) * std::exp(-growth / most) : before;
    }
    point.covariance = (square(point.uncertainty) / 2 * Eigen::Vector3d(1, 1, 0)).asDiagonal();
  }
}

}  // namespace limber::tracking
