#include "io/results/scene.hpp"

namespace limber::io {

std::vector<Result> SceneFrame::results_in_camera() const {
  const Eigen::Isometry3d to_camera =
      input.depth.empty() ? Eigen::Isometry3d::Identity() : input.pose.inverse();
  std::vector<Result> seen = results;
  for (Result& result : seen) {
    result.mesh.vertices = to_camera * result.mesh.vertices;
    for (TrackedPoint& point : result.points) {
      point.position = to_camera * point.position;
    }
  }
  return seen;
}

}  // namespace limber::io
