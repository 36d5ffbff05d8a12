#include "trackers/cloud/point_warp.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/centres.hpp"

namespace limber::tracking {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

Points centres_of_cells(const Mesh& mesh, const Points& vertices) {
  return !mesh.tetrahedra.empty()  ? shapes::centres_of(mesh.tetrahedra, vertices)
         : !mesh.triangles.empty() ? shapes::centres_of(mesh.triangles, vertices)
                                   : shapes::centres_of(mesh.segments, vertices);
}

Matrix3d axes_of(const Tetrahedron& corners, const Points& points) {
  const auto [a, b, c, d] = corners;
  return (Matrix3d() << shapes::span_of({a, b}, points), shapes::span_of({a, c}, points),
          shapes::span_of({a, d}, points))
      .finished();
}

Matrix3d axes_of(const Triangle& corners, const Points& points) {
  const auto [a, b, c] = corners;
  const Vector3d normal = shapes::area_vector(corners, points).normalized();
  return (Matrix3d() << shapes::span_of({a, b}, points), shapes::span_of({a, c}, points), normal).finished();
}

template <typename Cell>
std::vector<Matrix3d> gradients_of_cells(const std::vector<Cell>& cells, const Points& before,
                                         const Points& after) {
  std::vector<Matrix3d> gradients(cells.size());
  std::ranges::transform(cells, gradients.begin(), [&](const Cell& cell) -> Matrix3d {
    return axes_of(cell, after) * axes_of(cell, before).inverse();
  });
  return gradients;
}

/// A curve does not show its twist. Its middle turns as the whole does, and from there it twists least.
std::vector<Matrix3d> gradients_along(const Mesh& curve, const Points& after) {
  constexpr double towards_no_turn = 1e-6;  // Decides for a straight curve.
  Matrix3d agreement = Matrix3d::Zero();
  for (const Segment& segment : curve.segments) {
    agreement += shapes::span_of(segment, after) * shapes::span_of(segment, curve.vertices).transpose();
  }
  const Matrix3d whole =
      shapes::nearest_rotation(agreement + towards_no_turn * agreement.norm() * Matrix3d::Identity());

  const int count = static_cast<int>(curve.segments.size());
  std::vector<Matrix3d> gradients(count);
  for (const int step : {-1, 1}) {
    Matrix3d turn = whole;
    for (int index = count / 2; index >= 0 && index < count; index += step) {
      const Vector3d was = shapes::span_of(curve.segments[index], curve.vertices);
      const Vector3d is = shapes::span_of(curve.segments[index], after);
      const Vector3d axis = (turn * was).cross(is);
      turn = Eigen::AngleAxisd(std::atan2(axis.norm(), is.dot(turn * was)), axis.normalized()) * turn;
      gradients[index] = turn + (is - turn * was) * was.transpose() / std::max(was.squaredNorm(), 1e-24);
    }
  }
  return gradients;
}

}  // namespace

PointWarp::PointWarp(const Mesh& before, const Points& after)
    : centres_(centres_of_cells(before, before.vertices)),
      index_(centres_),
      moved_centres_(centres_of_cells(before, after)),
      gradients_(!before.tetrahedra.empty()  ? gradients_of_cells(before.tetrahedra, before.vertices, after)
                 : !before.triangles.empty() ? gradients_of_cells(before.triangles, before.vertices, after)
                                             : gradients_along(before, after)) {}

Vector3d PointWarp::of(const Vector3d& point) const {
  constexpr double tiny = 1e-12;  // For a point on a centre, or as far from each as from the next.
  std::array<int, 9> found{};
  const std::span<int> nearest = point.allFinite() ? index_.nearest(point, found) : std::span<int>();
  if (nearest.empty()) {
    return Vector3d::Constant(std::numeric_limits<double>::quiet_NaN());
  }
  const double farthest = (point - centres_.col(nearest.back())).norm();
  Vector3d sum = Vector3d::Zero();
  double weights = 0;
  for (const int cell : nearest) {
    const Vector3d offset = point - centres_.col(cell);
    const double weight = square((farthest - offset.norm() + tiny) / (offset.norm() + tiny));
    sum += weight * (moved_centres_.col(cell) + gradients_[cell] * offset);
    weights += weight;
  }
  return sum / weights;
}

}  // namespace limber::tracking
