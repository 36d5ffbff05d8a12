#pragma once

#include <limber/physics/simulator.hpp>

namespace limber {

/// What grippers may not do. One that starts beyond a limit goes no farther beyond it.
struct Limits {
  double speed_m_per_s = 0.1;
  /// The share by which a line through the object may lengthen, from a gripper to whatever else holds it.
  double stretch = 0.05;
  double clearance_m = 0.01;      ///< Between a gripper and any obstacle but a plane, which it may touch.
  std::map<int, Sphere> reach{};  ///< The ball in which a gripper stays, by its id.
};

/// An object, and the shape to give it. The grippers keep their hold, and do not turn.
struct Task {
  Setup setup;  ///< The object as it is now, its world, and its grippers: see `Tracker::setup`.
  Material material;
  Points points;  ///< Material points as they lie now,
  Points goal;    ///< and where each is wanted.
  Limits limits{};
  double tolerance_m = 0.005;  ///< The mean distance of the points from the goal that counts as there.
  Points relaxed{};            ///< The shape's vertices when nothing strained it. Empty if that is now.
};

/// What keeps an object from its goal.
enum class Hindrance {
  none,
  reach,
  stretch,
  obstacle,
  object,  ///< No way was found to make it take that shape from where it is held.
};

[[nodiscard]] std::string_view to_string(Hindrance hindrance);

}  // namespace limber
