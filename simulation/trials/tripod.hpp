#pragma once

#include <limber/control/soft_robot.hpp>

#include "simulation/scene_objects.hpp"

namespace limber::simulation {

/// The tripod of SOFA's soft robot tutorial, with sizes of limber's own: a flat silicone star, whose three
/// ends motors swing down and in, so that it arches. It stands on the table of a Scene, and its one tip is on
/// a rigid mast on the hub. An arm is `cells` elements wide, and 4 times as many long.
[[nodiscard]] RobotDesign tripod(int cells);

/// Its motors and their horns.
[[nodiscard]] std::vector<SceneObject> tripod_stand(const RobotDesign& design,
                                                    const Eigen::VectorXd& angles_rad);

}  // namespace limber::simulation
