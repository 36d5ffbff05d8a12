#include "trackers/cloud/gaps.hpp"

#include <Eigen/Geometry>

#include "shapes/mesh/geometry.hpp"
#include "shapes/query/centres.hpp"
#include "shapes/query/closest.hpp"

namespace limber::tracking {

GapFinder::GapFinder(Mesh mesh)
    : mesh_(std::move(mesh)),
      centres_(mesh_.triangles.empty() ? shapes::centres_of(mesh_.segments, mesh_.vertices)
                                       : shapes::centres_of(mesh_.triangles, mesh_.vertices)) {}

shapes::Stencil GapFinder::closest_in(int element, const Eigen::Vector3d& point) const {
  if (!mesh_.triangles.empty()) {
    const Triangle& triangle = mesh_.triangles[element];
    return shapes::point_on(triangle, shapes::closest_on_triangle(point, triangle, mesh_.vertices));
  }
  const auto [from, to] = mesh_.segments[element];
  return shapes::point_on({from, to}, shapes::closest_on_segment<Eigen::Vector3d>(
                                          point, mesh_.vertices.col(from), mesh_.vertices.col(to)));
}

CloudGap GapFinder::gap_to(const Eigen::Vector3d& point) const {
  constexpr double touching = 1e-9;
  shapes::MeshPoint closest;
  Eigen::Vector3d offset = Eigen::Vector3d::Constant(HUGE_VAL);
  std::array<int, 4> found{};
  for (const int element : centres_.nearest(point, found)) {
    const shapes::Stencil at = closest_in(element, point);
    if (const Eigen::Vector3d way = point - at.of(mesh_.vertices); way.squaredNorm() < offset.squaredNorm()) {
      closest = {element, at};
      offset = way;
    }
  }
  const auto unit = [](const Eigen::Vector3d& way, const Eigen::Vector3d& otherwise) -> Eigen::Vector3d {
    return (way.norm() > touching ? way : otherwise).normalized();
  };
  if (!mesh_.triangles.empty()) {
    return {closest.at, unit(offset, shapes::area_vector(mesh_.triangles[closest.element], mesh_.vertices)),
            offset.norm()};
  }
  // A tube's end is square, so a point beyond it draws it out.
  const Eigen::Vector3d along = shapes::span_of(mesh_.segments[closest.element], mesh_.vertices).normalized();
  const Eigen::Vector3d outward = unit(offset - offset.dot(along) * along, along.unitOrthogonal());
  offset -= mesh_.radius_m * outward;
  return {closest.at, unit(offset, outward), offset.norm(), along.cross(outward)};
}

}  // namespace limber::tracking
