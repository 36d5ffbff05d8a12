#pragma once

#include <functional>
#include <string>

#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"

namespace limber::test {

using Eigen::Vector3d;

/// Wraps the x axis round a circle that touches it at the origin, from below. Lengths along the axis stay.
inline Vector3d rolled(const Vector3d& point, double radius_m) {
  const double angle = point.x() / radius_m;
  return {(radius_m + point.z()) * std::sin(angle), point.y(),
          (radius_m + point.z()) * std::cos(angle) - radius_m};
}

/// A shape of 0.3 to 0.6 m, and a deformation of space that is known in closed form.
struct Specimen {
  Mesh shape;
  std::function<Vector3d(const Vector3d&)> deform;

  [[nodiscard]] Points deformed(Points points) const {
    for (auto point : points.colwise()) {
      point = deform(point);
    }
    return points;
  }

  /// Points all over its skin, before the deformation. Its elements are even in size.
  [[nodiscard]] Points skin(int count, Random& random) const {
    Points points(3, count);
    for (auto point : points.colwise()) {
      const double u = random.between(0, 1);
      if (shape.triangles.empty()) {
        const Segment& piece = shape.segments[random.below(static_cast<int>(shape.segments.size()))];
        const Vector3d along = span_of(piece, shape.vertices);
        point = shape.vertices.col(piece[0]) + u * along +
                shape.radius_m * along.cross(random.point()).normalized();
        continue;
      }
      const auto [a, b, c] = shape.triangles[random.below(static_cast<int>(shape.triangles.size()))];
      point = shape.vertices.col(a) + std::sqrt(u) * (span_of({a, b}, shape.vertices) +
                                                      random.between(0, 1) * span_of({b, c}, shape.vertices));
    }
    return points;
  }
};

/// Each turns through more than 80 degrees from end to end.
inline Specimen specimen(const std::string& kind) {
  const Eigen::Matrix3d same = Eigen::Matrix3d::Identity();
  if (kind == "rope" || kind == "tube") {
    Mesh rope = moved(straight_rope(25, 0.6), same, {-0.3, 0, 0});
    rope.radius_m = kind == "tube" ? 0.01 : 0;
    return {rope, [](const Vector3d& point) { return rolled(point, 0.25); }};
  }
  if (kind == "sheet") {
    return {moved(flat_sheet(41, 31, 0.01), same, {-0.2, -0.15, 0}), [](const Vector3d& point) {
              const Eigen::AngleAxisd slant(0.4, Vector3d::UnitZ());
              return Vector3d(slant.inverse() * rolled(slant * point, 0.25));
            }};
  }
  return {subdivide(box(0.32, 0.08, 0.04), 0.015), [](const Vector3d& point) {
            return rolled(Eigen::AngleAxisd(1.5 * point.x(), Vector3d::UnitX()) * point, 0.22);
          }};
}

}  // namespace limber::test
