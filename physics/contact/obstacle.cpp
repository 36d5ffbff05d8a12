#include "physics/contact/obstacle.hpp"

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {

using Eigen::Vector3d;

Obstacle::Obstacle(const Volume& volume) {
  if (const auto* plane = std::get_if<Plane>(&volume)) {
    const double length = plane->normal.norm();
    if (!std::isnormal(length) || !std::isfinite(plane->offset_m)) {
      throw InputError("a plane has no normal: give one such as 0, 0, 1");
    }
    form_ = Plane{plane->normal / length, plane->offset_m / length};
  } else if (const auto* mesh = std::get_if<Mesh>(&volume)) {
    if (mesh->triangles.empty() || !shapes::is_whole(*mesh)) {
      throw InputError("an obstacle's mesh is unusable: give triangles between finite vertices");
    }
    form_ = Surface{*mesh, shapes::vertex_normals(*mesh),
                    shapes::BoxTree(shapes::swept_boxes(mesh->triangles, mesh->vertices, mesh->vertices))};
    radius_m_ = std::max(shapes::width_of(mesh->vertices) / 2, 1e-9);
  } else {
    const auto* sphere = std::get_if<Sphere>(&volume);
    const Capsule capsule = sphere != nullptr ? Capsule{sphere->centre, sphere->centre, sphere->radius_m}
                                              : std::get<Capsule>(volume);
    if (!(capsule.radius_m > 0) || !std::isfinite(capsule.radius_m + capsule.from.sum() + capsule.to.sum())) {
      throw InputError("a sphere or capsule has no size or no place: give it a positive radius, in metres");
    }
    form_ = capsule;
    radius_m_ = capsule.radius_m;
  }
}

bool Obstacle::holds(const Vector3d& point, double slack_m) const {
  constexpr double everywhere_m = 1e9;
  const std::optional<shapes::Gap> found = gap(point, everywhere_m);
  return found && found->distance_m < slack_m;
}

std::optional<shapes::Gap> Obstacle::gap(const Vector3d& point, double reach_m) const {
  std::optional<shapes::Gap> gap;
  if (const auto* plane = std::get_if<Plane>(&form_)) {
    gap = {plane->height_of(point), plane->normal};
  } else if (const auto* capsule = std::get_if<Capsule>(&form_)) {
    const Vector3d away =
        point - capsule->from -
        shapes::closest_on_segment(point, capsule->from, capsule->to) * (capsule->to - capsule->from);
    gap = {away.norm() - capsule->radius_m, away.normalized()};
  } else {
    const Surface& surface = std::get<Surface>(form_);
    surface.tree.for_each_meeting(shapes::widened(Eigen::AlignedBox3d(point), reach_m), [&](int index) {
      const Triangle& triangle = surface.mesh.triangles[index];
      const Vector3d weights = shapes::closest_on_triangle(point, triangle, surface.mesh.vertices);
      const Vector3d away = point - shapes::point_on(triangle, weights).of(surface.mesh.vertices);
      if (gap ? away.norm() < std::abs(gap->distance_m) : away.norm() < reach_m) {
        gap = shapes::gap_to(point, triangle, weights, surface.mesh.vertices, surface.normals);
      }
    });
  }
  return gap && gap->distance_m < reach_m ? gap : std::nullopt;
}

}  // namespace limber::physics
