// Fits a straight cable to a cloud of a bent one, and prints where a clip on its end has gone.

#include <iostream>
#include <limber/trackers/cloud_fit.hpp>

int main() try {
  limber::Mesh cable;
  cable.vertices.resize(3, 2);
  cable.vertices << Eigen::Vector3d(-0.25, 0, 0), Eigen::Vector3d(0.25, 0, 0);
  cable.segments = {{0, 1}};
  const limber::Points clip = Eigen::Vector3d(0.25, 0, 0.02);

  // An arc as long as the cable, of radius 0.25 m.
  const Eigen::ArrayXd angles = Eigen::ArrayXd::LinSpaced(500, -1, 1);
  limber::Points cloud = limber::Points::Zero(3, angles.size());
  cloud.row(0) = 0.25 * angles.sin();
  cloud.row(1) = 0.25 * (1 - angles.cos());

  const limber::CloudFit fit = limber::fit_to_cloud(cable, cloud);
  const limber::Points moved_clip = fit.warp(clip);

  std::cout << "clip at " << (1000 * moved_clip).array().round().transpose() << " mm\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
