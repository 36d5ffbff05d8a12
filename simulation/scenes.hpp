#pragma once

#include <string_view>
#include <vector>

#include "physics/body.hpp"
#include "simulation/paints.hpp"

namespace limber::simulation {

/// A smooth move from rest to rest, which starts and ends at waypoints and passes near the others.
struct Path {
  std::vector<Eigen::Vector3d> waypoints;

  /// `progress` runs from 0 to 1.
  [[nodiscard]] Eigen::Vector3d at(double progress) const;
};

/// A gripper takes the vertex nearest to the start of its path, and all within `reach_m` of that one.
struct Grip {
  Path path;
  double reach_m = 0;
};

/// An object on a table, and what is done to it. x is right, y away from the camera, and z up from the table.
struct Scene {
  Mesh mesh;
  physics::Body body;  ///< Its skin is the mesh's vertices.
  Paint paint;
  std::vector<Grip> grips;
  Path wrist;  ///< Of a hand that passes over the object and does not touch it.
};

/// The kind of object that the scene of this name shows.
[[nodiscard]] std::string kind_in(const std::string& scene);

/// The scene for a kind of object, or "knot" or "shirt". Throws InputError if there is none.
[[nodiscard]] Scene make_scene(std::string_view object);

}  // namespace limber::simulation
