#include "trackers/cues/cue.hpp"

#include <span>

namespace limber::tracking {

void match_in_view(const Cues& cues, const View& view, const Round& round, std::vector<Match>& matches) {
  const std::size_t earlier = matches.size();
  for (const auto& cue : cues) {
    cue->match(view, round, matches);
  }
  const Eigen::Isometry3d to_loop = view.frame().to_camera.inverse();
  if (to_loop.matrix().isIdentity(0)) {
    return;
  }
  for (auto& [at, target, stiffness, is_absolute] : std::span(matches).subspan(earlier)) {
    target = at.of(view.in_loop().vertices) + to_loop.linear() * (target - at.of(view.mesh().vertices));
    stiffness = to_loop.linear() * stiffness * to_loop.linear().transpose();
  }
}

Match image_match(const View& view, const shapes::Stencil& at, const Eigen::Vector2d& direction,
                  double shift_px, double noise_px, const Round& round, double weight) {
  const Camera& camera = view.frame().camera;
  const Eigen::Vector3d point = at.of(view.mesh().vertices);
  const Eigen::Vector3d target = camera.back_project(camera.project(point) + shift_px * direction, point.z());
  // The pixels that satisfy the match form a line, and their rays a plane.
  Eigen::Vector3d normal(direction.x() * camera.fx, direction.y() * camera.fy, 0);
  normal.z() = -normal.dot(target) / point.z();
  const double metres_per_px = point.z() / normal.norm();
  return {at, target,
          physics::only_along(normal.normalized(),
                              weight * round.stiffness(shift_px * metres_per_px, noise_px * metres_per_px))};
}

Match flat_match(const View& view, const shapes::Stencil& at, const Eigen::Vector2d& step_m,
                 const Eigen::Matrix2d& stiffness) {
  Match match{at, at.of(view.mesh().vertices), Eigen::Matrix3d::Zero()};
  match.target.head<2>() += step_m;
  match.stiffness.topLeftCorner<2, 2>() = stiffness;
  return match;
}

}  // namespace limber::tracking
