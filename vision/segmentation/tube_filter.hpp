#pragma once

#include "vision/observation.hpp"

namespace limber::vision {

/// Keeps of a segmentation only what can be a tube of that radius. To depth alone, a finger or a gripper
/// differs from the rope that it holds only by being thicker; it becomes clutter.
void keep_tube(Observation& frame, double radius_m);

}  // namespace limber::vision
