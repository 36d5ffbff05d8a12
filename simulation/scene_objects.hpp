#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

#include "simulation/paints.hpp"

namespace limber::simulation {

/// Something to film. Like all of a scene, it is placed on the table: x right, y away, z up from its top.
struct SceneObject {
  Mesh mesh;        ///< Of triangles.
  Points material;  ///< For each vertex, the point to give `paint`.
  Paint paint;
};

/// A closed tube with round ends around the polyline `axis`. Its material points are (i, cos, sin): the
/// number of a point of the axis, and the angle around it.
[[nodiscard]] SceneObject tube(const Points& axis, double first_radius_m, double last_radius_m,
                               const Paint& paint);

/// A rope as a tube, or a surface whose paint stays where it was on `first`.
[[nodiscard]] SceneObject painted(const Mesh& object, const Points& first, const Paint& paint);

/// A rod with round ends, in one colour.
[[nodiscard]] SceneObject limb(const Eigen::Vector3d& from, const Eigen::Vector3d& to, double from_radius_m,
                               double to_radius_m, const Colour& colour);

/// A robot's arm, whose two fingers meet at `grip`. It leans to one side, clear of the camera's view.
[[nodiscard]] std::vector<SceneObject> robot_arm(const Eigen::Vector3d& grip, bool from_left);

/// A person's arm and open hand, which reach in from the camera's side.
[[nodiscard]] std::vector<SceneObject> human_arm(const Eigen::Vector3d& wrist);

}  // namespace limber::simulation
