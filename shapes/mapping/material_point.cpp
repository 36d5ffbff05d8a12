#include "shapes/mapping/material_point.hpp"

#include <Eigen/Geometry>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"

namespace limber::shapes {

using Eigen::Vector3d;

namespace {

/// A point as an affine sum of vertices all round a flat outline, in which the near ones count most (moving
/// least squares; Schaefer et al. 2006).
Stencil from_all_round(const Vector3d& position, const Points& outline, int nearest) {
  constexpr int count = Stencil::capacity;
  Eigen::Matrix<double, 3, count> places;
  Eigen::Vector<double, count> nearness;
  const auto vertex = [&](int k) {
    return static_cast<int>((nearest + k * outline.cols() / count) % outline.cols());
  };
  for (int k = 0; k < count; ++k) {
    places.col(k) << (outline.col(vertex(k)) - position).head<2>(), 1;
    nearness[k] = 1 / (places.col(k).head<2>().squaredNorm() + 1e-12);
  }
  const Eigen::Matrix3d moments =
      places * nearness.asDiagonal() * places.transpose() + 1e-6 * Eigen::Matrix3d::Identity();
  const Vector3d slope = moments.inverse().col(2);
  Stencil sum;
  for (int k = 0; k < count; ++k) {
    sum.add(vertex(k), nearness[k] * places.col(k).dot(slope));
  }
  return sum;
}

}  // namespace

MaterialPoint::MaterialPoint(const Vector3d& position, const Mesh& mesh)
    : anchor_(closest_on_mesh(position, mesh)),
      is_enclosed_(mesh.radius_m == 0 && is_loop(mesh) &&
                   (position - anchor().of(mesh.vertices)).norm() >
                       mean_length(mesh.segments, mesh.vertices)) {
  if (is_enclosed_) {
    anchor_.at = from_all_round(position, mesh.vertices, anchor_.element);
  }
  follow(mesh);
  local_offset_ = axes_.transpose() * (position - anchor().of(mesh.vertices));
}

MaterialPoint::MaterialPoint(const Description& description, const Mesh& rest, const Mesh& now)
    : anchor_(closest_on_mesh(description.head<3>(), rest)), is_enclosed_(description[6] != 0) {
  if (is_enclosed_) {
    anchor_.at = from_all_round(description.head<3>(), rest.vertices, anchor_.element);
  }
  follow(now);
  local_offset_ = axes_.transpose() * (description.segment<3>(3) - anchor().of(now.vertices));
}

MaterialPoint::Description MaterialPoint::described(const Mesh& rest, const Mesh& now) const {
  constexpr double nudge = 1e-7;  // Off a shared edge or corner, so that the same element is found again.
  const Stencil middle = rest.triangles.empty() ? point_on(rest.segments[anchor_.element], 0.5)
                                                : centre_of(rest.triangles[anchor_.element]);
  const Vector3d home = anchor().of(rest.vertices);
  Description description;
  description << home + nudge * (middle.of(rest.vertices) - home), anchor().of(now.vertices) + offset(),
      is_enclosed_ ? 1 : 0;
  return description;
}

void MaterialPoint::rebind(const Mesh& old, const Mesh& mesh) {
  // After a correction the new mesh may be far from the old.
  const auto middle = [](const Points& points) -> Vector3d {
    return (points.rowwise().minCoeff() + points.rowwise().maxCoeff()) / 2;
  };
  const Vector3d shift = middle(mesh.vertices) - middle(old.vertices);
  const bool has_jumped = shift.norm() > 2 * mean_length(links_of(mesh), mesh.vertices);
  const Vector3d position = anchor().of(old.vertices) + (has_jumped ? shift : Vector3d::Zero());
  anchor_ = closest_on_mesh(position, mesh);
  if (is_enclosed_) {
    anchor_.at = from_all_round(position, mesh.vertices, anchor_.element);
  }
}

void MaterialPoint::follow(const Mesh& mesh) {
  Vector3d along;
  Vector3d up;
  if (mesh.triangles.empty()) {
    along = span_of(mesh.segments[anchor_.element], mesh.vertices).normalized();
    up = axes_.col(2) - axes_.col(2).dot(along) * along;
  } else {
    const Triangle& triangle = mesh.triangles[anchor_.element];
    along = span_of({triangle[0], triangle[1]}, mesh.vertices).normalized();
    up = area_vector(triangle, mesh.vertices).normalized();
  }
  if (!along.isZero()) {
    up = up.norm() > 1e-6 ? up.normalized() : along.unitOrthogonal();
    axes_ << along, up.cross(along), up;
  }
}

}  // namespace limber::shapes
