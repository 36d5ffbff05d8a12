#pragma once

#include "control/pinch/hertz.hpp"

namespace limber::control {

/// Whether two contacts can keep an object at rest under `load`, its weight included, which acts at `centre`.
[[nodiscard]] GraspVerdict judge_grasp(const std::array<FingerContact, 2>& contacts, const Hertz& hertz,
                                       const Eigen::Vector3d& centre, const Load& load);

}  // namespace limber::control
