#include "simulation/scene_objects.hpp"

#include <Eigen/Geometry>
#include <numbers>

#include "shapes/mesh/geometry.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

constexpr int tube_sides = 20;
constexpr int rings_per_cap = 5;

/// The triangles between successive rings of `tube_sides` vertices.
std::vector<Triangle> join_rings(int ring_count) {
  std::vector<Triangle> triangles;
  for (int vertex = 0; vertex < (ring_count - 1) * tube_sides; ++vertex) {
    const int next = vertex - vertex % tube_sides + (vertex + 1) % tube_sides;
    triangles.push_back({vertex, next, next + tube_sides});
    triangles.push_back({vertex, next + tube_sides, vertex + tube_sides});
  }
  return triangles;
}

}  // namespace

SceneObject painted(const Mesh& object, const Points& first, const Paint& paint) {
  return object.segments.empty() ? SceneObject{object, first, paint}
                                 : tube(object.vertices, object.radius_m, object.radius_m, paint);
}

SceneObject limb(const Vector3d& from, const Vector3d& to, double from_radius_m, double to_radius_m,
                 const Colour& colour) {
  return tube(shapes::to_points({from, to}), from_radius_m, to_radius_m, plain(colour));
}

SceneObject tube(const Points& axis, double first_radius_m, double last_radius_m, const Paint& paint) {
  constexpr double cap_step_rad = 1.55 / rings_per_cap;  // Stops short of the pole, where triangles collapse.
  const int last = static_cast<int>(axis.cols()) - 1;
  std::vector<Vector3d> vertices;
  std::vector<Vector3d> material;
  Vector3d side = (axis.col(1) - axis.col(0)).unitOrthogonal();
  for (int ring = -rings_per_cap; ring <= last + rings_per_cap; ++ring) {
    const int i = std::clamp(ring, 0, last);
    const Vector3d along = (axis.col(std::min(i + 1, last)) - axis.col(std::max(i - 1, 0))).normalized();
    side = (side - side.dot(along) * along).normalized();
    const double radius_m = std::lerp(first_radius_m, last_radius_m, 1.0 * i / last);
    const double latitude = (ring - i) * cap_step_rad;
    for (int k = 0; k < tube_sides; ++k) {
      const double angle = 2 * std::numbers::pi * k / tube_sides;
      const Vector3d outward = std::cos(angle) * side + std::sin(angle) * along.cross(side);
      vertices.emplace_back(axis.col(i) +
                            radius_m * (std::cos(latitude) * outward + std::sin(latitude) * along));
      material.emplace_back(i, std::cos(angle), std::sin(angle));
    }
  }
  SceneObject prop{{}, shapes::to_points(material), paint};
  prop.mesh.vertices = shapes::to_points(vertices);
  prop.mesh.triangles = join_rings(last + 1 + 2 * rings_per_cap);
  return prop;
}

std::vector<SceneObject> robot_arm(const Vector3d& grip, bool from_left) {
  const Colour rubber(0.17, 0.17, 0.19);
  const Colour steel(0.62, 0.64, 0.68);
  const Colour enamel(0.92, 0.92, 0.93);
  const Vector3d back = Vector3d(from_left ? -1.1 : 1.1, 0, 1).normalized();
  const Vector3d aside = Vector3d::UnitY();
  const auto at = [&](double back_m, double aside_m = 0) -> Vector3d {
    return grip + back_m * back + aside_m * aside;
  };
  std::vector<SceneObject> parts{limb(at(0.09, -0.02), at(0.09, 0.02), 0.013, 0.013, rubber),
                                 limb(at(0.11), at(0.15), 0.016, 0.018, steel),
                                 limb(at(0.17), at(0.7), 0.024, 0.032, enamel)};
  for (const double side : {-1, 1}) {
    parts.push_back(limb(at(0.004, 0.007 * side), at(0.045, 0.021 * side), 0.004, 0.0055, rubber));
    parts.push_back(limb(at(0.045, 0.021 * side), at(0.085, 0.021 * side), 0.006, 0.006, steel));
  }
  return parts;
}

std::vector<SceneObject> human_arm(const Vector3d& wrist) {
  const Colour skin(0.80, 0.55, 0.44);
  const Colour sleeve(0.62, 0.20, 0.22);
  const Vector3d shoulder(-0.35, -0.75, 0.3);
  const Vector3d ahead = (wrist - shoulder).normalized();
  const Vector3d right = ahead.cross(Vector3d::UnitZ()).normalized();
  const auto at = [&](double ahead_m, double right_m = 0) -> Vector3d {
    return wrist + ahead_m * ahead + right_m * right;
  };
  std::vector<SceneObject> parts{limb(at(0), at(-0.14), 0.021, 0.029, skin),
                                 limb(at(-0.13), at(-0.5), 0.036, 0.046, sleeve),
                                 limb(at(0.012, 0.01), at(0.045, 0.038), 0.016, 0.011, skin),
                                 limb(at(0.045, 0.038), at(0.075, 0.054), 0.011, 0.008, skin)};
  for (const double finger : {-1.5, -0.5, 0.5, 1.5}) {
    const Vector3d knuckle = at(0.072 - 0.003 * finger * finger, 0.015 * finger);
    const Vector3d tip = at(0.142 - 0.007 * finger * finger + 0.003 * finger, 0.021 * finger);
    parts.push_back(limb(at(0.005, 0.005 * finger), knuckle, 0.018, 0.012, skin));
    parts.push_back(limb(knuckle, tip, 0.0095, 0.007, skin));
  }
  return parts;
}

}  // namespace limber::simulation
