#include "trackers/grasps.hpp"

namespace limber {

std::vector<Spring> Grasps::pins(const std::vector<Gripper>& grippers) const {
  constexpr double precision_m = 1e-3;
  std::vector<Spring> springs;
  for (const Gripper& gripper : grippers) {
    if (const auto grasp = held_.find(gripper.id); grasp != held_.end() && gripper.position.allFinite()) {
      const MaterialPoint& point = grasp->second;
      springs.push_back(
          {point.anchor(), gripper.position - point.offset(), in_all_directions(1 / square(precision_m))});
    }
  }
  return springs;
}

void Grasps::update(const std::vector<Gripper>& grippers, const Mesh& mesh) {
  constexpr double grasping_distance_m = 0.04;  // Fingers hide what they hold, so the model may stop short.
  std::erase_if(held_, [&](const auto& grasp) {
    return std::ranges::find(grippers, grasp.first, &Gripper::id) == grippers.end();
  });
  for (auto& [id, point] : held_) {
    point.follow(mesh);
  }
  for (const Gripper& gripper : grippers) {
    if (!held_.contains(gripper.id) && gripper.position.allFinite()) {
      if (const MaterialPoint point(gripper.position, mesh);
          point.offset().norm() < grasping_distance_m + mesh.radius_m) {
        held_.emplace(gripper.id, point);
      }
    }
  }
}

}  // namespace limber
