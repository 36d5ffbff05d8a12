#pragma once

#include <Eigen/Geometry>
#include <limber/physics/simulator.hpp>

#include "simulation/paints.hpp"

namespace limber::simulation {

/// An object in the grip of a robot, on a table as in a Scene.
struct Workpiece {
  Setup setup;
  Material material;  ///< What a controller is told.
  Paint paint;
  std::vector<Eigen::AlignedBox3d> moves;  ///< From which each gripper's move to a goal is drawn.
};

/// Throws InputError for any object but a rope, a cloth or a solid.
[[nodiscard]] Workpiece make_workpiece(std::string_view object);

}  // namespace limber::simulation
