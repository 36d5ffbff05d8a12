#pragma once

#include <algorithm>
#include <limber/shapes/mesh.hpp>
#include <vector>

namespace limber::tracking {

/// Carries a mesh from its own frame and unit into the camera's.
struct Pose {
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  Eigen::Vector3d translation_m = Eigen::Vector3d::Zero();
  double metres_per_unit = 1;

  [[nodiscard]] Eigen::Vector3d of(const Eigen::Vector3d& point) const {
    return metres_per_unit * (rotation * point) + translation_m;
  }
  [[nodiscard]] Mesh of(Mesh mesh) const;
};

/// A wish that a point of the posed mesh move some way along a unit direction.
struct Pull {
  Eigen::Vector3d point;
  Eigen::Vector3d direction;
  double distance_m;
};

/// One Gauss-Newton step of a pose. Its unknowns are a turn, a shift and a growth, all scaled to metres.
class PoseStep {
 public:
  PoseStep(Pose pose, double lever_m) : pose_(std::move(pose)), lever_m_(lever_m) {}

  void add(const Pull& pull, double weight);

  /// Trusts pulls as far as they agree, so that the fit is soft at first and sharpens as it closes in.
  void add_robustly(const std::vector<Pull>& pulls, double least_spread_m);

  [[nodiscard]] Pose taken(bool may_grow) const;

 private:
  using Unknowns = Eigen::Matrix<double, 7, 1>;

  Pose pose_;
  double lever_m_;
  Eigen::Matrix<double, 7, 7> hessian_ = Eigen::Matrix<double, 7, 7>::Zero();
  Unknowns descent_ = Unknowns::Zero();
};

/// Always the same ones. Few rotations are more than 35 degrees from all of them.
[[nodiscard]] std::vector<Eigen::Matrix3d> rotations_all_round();

[[nodiscard]] bool are_alike(const Pose& a, const Pose& b);

/// At most `count` poses, lowest in `cost` first, of which no two are alike.
template <typename Cost>
[[nodiscard]] std::vector<Pose> best_of(const std::vector<Pose>& poses, std::size_t count, const Cost& cost) {
  std::vector<std::pair<double, std::size_t>> ranking;
  ranking.reserve(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    ranking.emplace_back(cost(poses[i]), i);
  }
  std::ranges::sort(ranking);
  std::vector<Pose> best;
  for (const auto& entry : ranking) {
    const Pose& pose = poses[entry.second];
    if (best.size() < count &&
        std::ranges::none_of(best, [&](const Pose& other) { return are_alike(pose, other); })) {
      best.push_back(pose);
    }
  }
  return best;
}

}  // namespace limber::tracking
