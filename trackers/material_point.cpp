#include "trackers/material_point.hpp"

#include <Eigen/Geometry>
#include <limber/error.hpp>

#include "shapes/geometry.hpp"

namespace limber {

using Eigen::Vector3d;

MaterialPoint::MaterialPoint(const Vector3d& position, const Mesh& mesh)
    : anchor_(closest_on_mesh(position, mesh)) {
  follow(mesh);
  local_offset_ = axes_.transpose() * (position - anchor().of(mesh.vertices));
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

TrackedPoint MaterialPoint::as_seen_in(const View& view) const {
  const Vector3d on_model = anchor().of(view.mesh().vertices);
  const Vector3d position = on_model + offset();
  const Eigen::Vector2d pixel = view.frame().camera.project(position);
  // A small offset is the model's own error, which must not bury the point under the model.
  const bool is_on_model = offset().norm() < view.depth_margin_m(position.z());
  return {position, pixel,
          !view.is_out_of_sight(is_on_model ? on_model : position) &&
              view.sight_at(nearest_pixel(pixel), position.z()) != Sight::hidden};
}

Vector3d locate(const Query& query, const View& view) {
  if (!std::visit([](const auto& point) { return point.allFinite() && point.norm() < 1e6; }, query)) {
    throw InputError("a point to report is not a finite place: give pixels, or metres in the camera's frame");
  }
  if (const auto* position = std::get_if<Vector3d>(&query)) {
    return *position;
  }
  const auto& pixel = std::get<Eigen::Vector2d>(query);
  const Rendering& rendering = view.rendering();
  double depth_m = view.distance_m();
  double least = std::numeric_limits<double>::infinity();
  const cv::Point centre = nearest_pixel(pixel);
  const cv::Rect search = rendering.covers(centre) ? cv::Rect(centre, cv::Size(1, 1)) : rendering.box;
  for (int v = search.y; v < search.br().y; ++v) {
    for (int u = search.x; u < search.br().x; ++u) {
      if (const double distance = (Eigen::Vector2d(u, v) - pixel).squaredNorm();
          distance < least && rendering.covers({u, v})) {
        least = distance;
        depth_m = rendering.depth(v, u) + view.mesh().radius_m;
      }
    }
  }
  return view.frame().camera.back_project(pixel, depth_m);
}

}  // namespace limber
