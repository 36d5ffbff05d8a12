#pragma once

#include <limber/physics/simulator.hpp>

namespace limber {

/// What grippers may not do. One that starts beyond a limit goes no farther beyond it.
struct Limits {
  double speed_m_per_s = 0.1;
  /// The share by which a line through the object may lengthen, from a gripper to whatever else holds it.
  double stretch = 0.05;
  /// Between a gripper and any obstacle, the table too. One that starts nearer gains 1 mm for every 10 cm
  /// that it moves along the obstacle.
  double clearance_m = 0.01;
  std::map<int, Sphere> reach{};  ///< The ball in which a gripper stays, by its id.
};

/// An object, and the shape to give it. The grippers keep their hold.
struct Task {
  Setup setup;  ///< The object as it is now, its world, and its grippers: see `Tracker::setup`.
  Material material;
  Points points;  ///< Material points as they lie now,
  Points goal;    ///< and where each is wanted.
  Limits limits{};
  double tolerance_m = 0.005;  ///< The mean distance of the points from the goal that counts as there.
  Points relaxed{};            ///< The shape's vertices when nothing strained it. Empty if that is now.
  /// By id, the orientation to which a plan turns a gripper that has one, evenly and the shortest way.
  std::map<int, Eigen::Quaterniond> orientations{};
};

/// What keeps an object from its goal.
enum class Hindrance {
  none,
  reach,
  stretch,
  obstacle,
  object,    ///< No way was found to make it take that shape from where it is held.
  material,  ///< It may well get there, but too little is known of the material to promise that.
};

[[nodiscard]] std::string_view to_string(Hindrance hindrance);

}  // namespace limber
