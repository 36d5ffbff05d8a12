#pragma once

#include <Eigen/Geometry>
#include <optional>

namespace limber {

/// A point that holds the object. It takes hold in the first frame that lists it near the object, and lets
/// go in the first that does not list it.
struct Gripper {
  int id = 0;
  Eigen::Vector3d position = Eigen::Vector3d::Zero();  ///< In the world's frame, in metres.
  /// If given, what it holds also turns with it. Only the change since it took hold counts.
  std::optional<Eigen::Quaterniond> orientation{};
};

}  // namespace limber
