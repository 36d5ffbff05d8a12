#include "trackers/cloud/gaps.hpp"

#include <Eigen/Geometry>

#include "shapes/query/centres.hpp"
#include "shapes/query/closest.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber {

GapFinder::GapFinder(Mesh mesh)
    : mesh_(std::move(mesh)),
      centres_(mesh_.triangles.empty() ? centres_of(mesh_.segments, mesh_.vertices)
                                       : centres_of(mesh_.triangles, mesh_.vertices)) {}

Stencil GapFinder::closest_in(int element, const Eigen::Vector3d& point) const {
  if (!mesh_.triangles.empty()) {
    const Triangle& triangle = mesh_.triangles[element];
    return point_on(triangle, closest_on_triangle(point, triangle, mesh_.vertices));
  }
  const auto [from, to] = mesh_.segments[element];
  return point_on({from, to}, closest_on_segment<Eigen::Vector3d>(point, mesh_.vertices.col(from),
                                                                  mesh_.vertices.col(to)));
}

CloudGap GapFinder::gap_to(const Eigen::Vector3d& point) const {
  constexpr double touching = 1e-9;
  MeshPoint closest;
  Eigen::Vector3d offset = Eigen::Vector3d::Constant(HUGE_VAL);
  std::array<int, 4> found{};
  for (const int element : centres_.nearest(point, found)) {
    const Stencil at = closest_in(element, point);
    if (const Eigen::Vector3d way = point - at.of(mesh_.vertices); way.squaredNorm() < offset.squaredNorm()) {
      closest = {element, at};
      offset = way;
    }
  }
  const auto unit = [](const Eigen::Vector3d& way, const Eigen::Vector3d& otherwise) -> Eigen::Vector3d {
    return (way.norm() > touching ? way : otherwise).normalized();
  };
  if (!mesh_.triangles.empty()) {
    return {closest.at, unit(offset, area_vector(mesh_.triangles[closest.element], mesh_.vertices)),
            offset.norm()};
  }
  // A tube's end is square, so a point beyond it draws it out.
  const Eigen::Vector3d along = span_of(mesh_.segments[closest.element], mesh_.vertices).normalized();
  const Eigen::Vector3d outward = unit(offset - offset.dot(along) * along, along.unitOrthogonal());
  offset -= mesh_.radius_m * outward;
  return {closest.at, unit(offset, outward), offset.norm(), along.cross(outward)};
}

}  // namespace limber
