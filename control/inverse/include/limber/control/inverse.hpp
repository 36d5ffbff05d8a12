#pragma once

#include <limber/control/soft_robot.hpp>

namespace limber {

/// Actuates the robot so that its tips come as near to `wanted` as the actuators' ranges and the obstacles
/// allow. Returns their mean distance from it, in metres; the settings are then in the robot. Throws
/// InputError unless there is one finite place for each tip.
double reach_for(SoftRobot& robot, const Points& wanted);

}  // namespace limber
