// Finds the tensions with which three cables bend a soft finger to a wanted place.
#include <iostream>
#include <limber/control/inverse.hpp>
#include <limber/error.hpp>

namespace {

limber::Mesh finger() {
  limber::Mesh box;
  box.vertices.resize(3, 8);
  box.vertices << 0, 8, 8, 0, 0, 8, 8, 0, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, -1, -1, 1, 1, 1, 1;
  box.vertices /= 100;
  box.triangles = {{0, 2, 1}, {0, 3, 2}, {4, 5, 6}, {4, 6, 7}, {0, 1, 5}, {0, 5, 4},
                   {2, 3, 7}, {2, 7, 6}, {1, 2, 6}, {1, 6, 5}, {3, 0, 4}, {3, 4, 7}};
  return box;
}

limber::Cable cable_at(double y_m, double z_m) {
  limber::Points guides = Eigen::Vector3d(0, y_m, z_m).replicate(1, 8);
  guides.row(0).setLinSpaced(0.01, 0.08);
  return {{-0.01, y_m, z_m}, guides};
}

}  // namespace

int main() try {
  limber::RobotDesign design{finger(), limber::typical_material("solid")};
  design.world.pinned = {limber::Plane{{1, 0, 0}, 0.001}};
  design.rigid_parts = {limber::Plane{{-1, 0, 0}, -0.07}};
  for (const limber::Cable& cable : {cable_at(0, 0.008), cable_at(0.007, -0.004), cable_at(-0.007, -0.004)}) {
    design.actuators.push_back({cable, {0, 2}, {.most = 0.02}});  // Up to 2 N, and 2 cm of travel.
  }
  design.tips = Eigen::Vector3d(0.08, 0, 0);

  limber::SoftRobot robot(design);
  const double miss_m = limber::reach_for(robot, Eigen::Vector3d(0.072, 0.008, 0.01));
  std::cout << (miss_m < 1e-4 ? "reached" : "missed") << " with " << robot.settings().transpose() << " N\n";
} catch (const limber::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
