#include "trackers/estimation/gripper_calibration.hpp"

#include "core/archive.hpp"
#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/estimation/parameters.hpp"

namespace limber::tracking {

using Eigen::Vector3d;

GripperCalibration::GripperCalibration(double scale) : scale_(scale) {
  constexpr double usual_delay_s = 0.07;
  const double usual_offset_m = 0.006 * scale;
  covariance_ =
      Eigen::Vector4d(usual_delay_s, usual_offset_m, usual_offset_m, usual_offset_m).cwiseAbs2().asDiagonal();
}

double GripperCalibration::delay_s() const {
  // The errors of a fit last. Above all it trails what a finger hides, which looks like grippers that are
  // early.
  const double least_error_s = mean_[0] > 0 ? 0.008 : 0.03;
  return std::clamp(beyond_chance(mean_[0], covariance_(0, 0) + square(least_error_s)),
                    -DelayedSignal::longest_delay_s, DelayedSignal::longest_delay_s);
}

Vector3d GripperCalibration::offset_m() const {
  const Vector3d offset = mean_.tail<3>();
  const double model_error_m = 0.0015 * scale_;  // Of a tip under a finger. It does not average out.
  return beyond_chance(offset.norm(), covariance_.diagonal().tail<3>().minCoeff() + square(model_error_m)) *
         offset.normalized();
}

std::vector<Gripper> GripperCalibration::corrected(std::vector<Gripper> grippers, double step_s) {
  constexpr double wander_s_per_root_s = 0.002;  // Two clocks drift apart.
  covariance_(0, 0) += paths_.empty() ? 0 : square(wander_s_per_root_s) * step_s;
  std::map<int, DelayedSignal> paths;
  for (Gripper& gripper : grippers) {
    if (gripper.position.allFinite()) {
      DelayedSignal& path = paths[gripper.id] = std::move(paths_[gripper.id]);
      path.add(step_s, gripper.position);
      gripper.position += path.at(delay_s()) - path.at(0) - offset_m();
    }
  }
  paths_ = std::move(paths);
  return grippers;
}

std::vector<physics::Spring> GripperCalibration::pins(const physics::Grasps& grasps,
                                                      const std::vector<Gripper>& grippers,
                                                      const Eigen::Affine3d& to_loop) const {
  const double slack_m = parameters::prediction.grip_slack_m * scale_;
  std::vector<physics::Spring> all;
  for (const Gripper& gripper : physics::moved(to_loop, grippers)) {
    for (physics::Spring& pin : grasps.pins({&gripper, 1}, 1)) {
      const DelayedSignal& path = paths_.at(gripper.id);
      const Vector3d velocity = to_loop.linear() * path.rate_at(delay_s());
      constexpr double guess_share = 0.3;  // The error of a guess, such as what acceleration adds.
      const double ahead_s = std::max(delay_s(), 0.0);
      const double guess_m = guess_share * ahead_s * (path.rate_at(ahead_s) - path.rate_at(0)).norm();
      // What lies between the gripper and the model is not modelled, and may bend or straighten.
      const double gap_m = guess_share * grasps.gap_m(gripper.id);
      pin.stiffness =
          (physics::in_all_directions(square(slack_m) + square(guess_m) + square(gap_m)) +
           physics::only_along(velocity, covariance_(0, 0) + square(std::max(mean_[0] - delay_s(), 0.0))))
              .inverse();
      all.push_back(pin);
    }
  }
  return all;
}

bool GripperCalibration::is_informative() const {
  const double telling_m = 0.001 * scale_;
  return std::ranges::any_of(paths_, [&](const auto& path) {
    return path.second.rate_at(0).squaredNorm() * covariance_(0, 0) > square(telling_m);
  });
}

void GripperCalibration::update(const Eigen::Matrix<double, 3, 4>& slope, const Vector3d& miss,
                                double noise_m2) {
  constexpr double outlier = 6;  // The chi-squared at which a fit has probably slipped.
  Eigen::Vector4d used;
  used << delay_s(), offset_m();
  const Vector3d surprise = miss - slope * (mean_ - used);
  Eigen::Matrix3d spread = slope * covariance_ * slope.transpose() + physics::in_all_directions(noise_m2);
  spread += physics::in_all_directions(noise_m2 * surprise.dot(spread.inverse() * surprise) / outlier);
  const Eigen::Matrix<double, 4, 3> gain = covariance_ * slope.transpose() * spread.inverse();
  mean_ += gain * surprise;
  covariance_ -= (gain * slope * covariance_).eval();
}

void GripperCalibration::learn(int id, const Vector3d& miss, double step_s) {
  constexpr double shown_share = 0.7;  // Of a miss: the fit starts from where the pins have drawn it.
  constexpr double error_lasts_s = 0.1;
  const double noise_m = 0.004 * scale_;
  Eigen::Matrix<double, 3, 4> slope;
  slope << paths_.at(id).rate_at(delay_s()), -Eigen::Matrix3d::Identity();
  update(slope, miss / shown_share, square(noise_m) * std::max(error_lasts_s / step_s, 1.0));
}

void GripperCalibration::learn_from_grasps(std::vector<Gripper>& grippers, const physics::Grasps& grasps,
                                           const Mesh& mesh, const Eigen::Affine3d& to_loop) {
  const double noise_m = 0.002 * scale_;
  const Eigen::Matrix3d to_world = to_loop.linear().inverse();
  for (const Gripper& gripper : grippers) {
    const Vector3d place = to_loop * gripper.position;
    if (grasps.holds(gripper.id) || !physics::can_grasp(place, mesh) || shapes::is_closed(mesh)) {
      continue;
    }
    const auto [element, at] = shapes::closest_on_mesh(place, mesh);
    const bool is_rope = mesh.triangles.empty();
    const Vector3d axis = (to_world * (is_rope ? shapes::span_of(mesh.segments[element], mesh.vertices)
                                               : shapes::area_vector(mesh.triangles[element], mesh.vertices)))
                              .normalized();
    const Eigen::Matrix3d across =
        is_rope ? Eigen::Matrix3d(Eigen::Matrix3d::Identity() - axis * axis.transpose())
                : axis * axis.transpose();
    Eigen::Matrix<double, 3, 4> slope;
    slope << across * (paths_.contains(gripper.id) ? Vector3d(paths_.at(gripper.id).rate_at(delay_s()))
                                                   : Vector3d::Zero()),
        -across;
    const Vector3d before = offset_m();
    update(slope, across * to_world * (at.of(mesh.vertices) - place), square(noise_m));
    std::ranges::for_each(grippers, [&](Gripper& each) { each.position -= offset_m() - before; });
  }
}

void GripperCalibration::serialise(const Archive& archive) {
  archive.hint("mean", mean_);
  archive.hint("covariance", covariance_);
  std::optional<std::vector<int>> ids(std::in_place);
  std::ranges::transform(paths_, std::back_inserter(*ids), [](const auto& path) { return path.first; });
  archive.serialise("ids", ids);
  for (const int id : ids.value_or(std::vector<int>())) {
    paths_[id].serialise(archive / "paths", std::to_string(id), 3);
  }
}

}  // namespace limber::tracking
