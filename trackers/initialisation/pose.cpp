#include "trackers/initialisation/pose.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <opencv2/core.hpp>

#include "core/numbers.hpp"

namespace limber::tracking {

using Eigen::Vector3d;

Mesh Pose::of(Mesh mesh) const {
  for (auto vertex : mesh.vertices.colwise()) {
    vertex = of(Vector3d(vertex));
  }
  return mesh;
}

void PoseStep::add(const Pull& pull, double weight) {
  const Vector3d arm = (pull.point - pose_.translation_m) / lever_m_;
  Unknowns row;
  row << arm.cross(pull.direction), pull.direction, arm.dot(pull.direction);
  hessian_ += weight * row * row.transpose();
  descent_ += weight * pull.distance_m * row;
}

void PoseStep::add_robustly(const std::vector<Pull>& pulls, double least_spread_m) {
  std::vector<double> distances(pulls.size());
  std::ranges::transform(pulls, distances.begin(),
                         [](const Pull& pull) { return std::abs(pull.distance_m); });
  const double spread_m = std::max(quantile(distances, 0.7), least_spread_m);
  for (const Pull& pull : pulls) {
    add(pull, robust_weight(pull.distance_m, 2 * spread_m) / square(spread_m));
  }
}

Pose PoseStep::taken(bool may_grow) const {
  constexpr double damping = 1e-3;  // A plane or a sphere leaves some motions undecided.
  constexpr int growth = 6;
  Eigen::Matrix<double, 7, 7> damped = hessian_;
  damped.diagonal().array() += damping * hessian_.diagonal().mean() + 1e-9;
  Unknowns descent = descent_;
  if (!may_grow) {
    damped.row(growth) = Unknowns::Unit(growth);
    damped.col(growth) = Unknowns::Unit(growth);
    descent[growth] = 0;
  }
  const Unknowns change = damped.ldlt().solve(descent);
  const Vector3d turn = change.head<3>() / lever_m_;
  return {Eigen::AngleAxisd(turn.norm(), turn.normalized()) * pose_.rotation,
          pose_.translation_m + change.segment<3>(3),
          pose_.metres_per_unit * std::exp(change[growth] / lever_m_)};
}

std::vector<Eigen::Matrix3d> rotations_all_round() {
  std::vector<Eigen::Matrix3d> rotations(300);
  cv::RNG random(1);
  for (Eigen::Matrix3d& rotation : rotations) {
    Eigen::Quaterniond turn;
    for (double& coefficient : turn.coeffs()) {
      coefficient = random.gaussian(1);
    }
    rotation = turn.normalized().matrix();
  }
  return rotations;
}

bool are_alike(const Pose& a, const Pose& b) {
  constexpr double trace_at_15_degrees = 2.93;
  return a.metres_per_unit == b.metres_per_unit &&
         (a.rotation.transpose() * b.rotation).trace() > trace_at_15_degrees;
}

}  // namespace limber::tracking
