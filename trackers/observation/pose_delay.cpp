#include "trackers/observation/pose_delay.hpp"

#include "core/archive.hpp"
#include "core/numbers.hpp"

namespace limber::tracking {
namespace {

using Eigen::Isometry3d;

Eigen::VectorXd numbers_of(const Isometry3d& pose) {
  return pose.affine().reshaped();
}

Isometry3d pose_of(const Eigen::VectorXd& numbers) {
  const Eigen::Matrix<double, 3, 4> matrix = numbers.reshaped(3, 4);
  return Eigen::Translation3d(matrix.col(3)) *
         Eigen::Quaterniond(Eigen::Matrix3d(matrix.leftCols<3>())).normalized();
}

/// Where three points before the camera go in its frame, from one time to a later one.
Eigen::VectorXd flow_of(const DelayedSignal& poses, double from_s, double to_s, double distance_m) {
  const Eigen::Matrix3d points = distance_m * Eigen::Matrix3d{{-0.3, 0.3, 0}, {-0.2, -0.2, 0.2}, {1, 1, 1}};
  return (pose_of(poses.at(to_s)).inverse() * pose_of(poses.at(from_s)) * points).reshaped();
}

}  // namespace

double PoseDelay::delay_s() const {
  return std::clamp(beyond_chance(mean_s_, variance_s2_), -DelayedSignal::longest_delay_s,
                    DelayedSignal::longest_delay_s);
}

Isometry3d PoseDelay::corrected(const Isometry3d& given, double step_s, const vision::Observation& frame,
                                const cv::Mat1b& object, double distance_m) {
  constexpr double known_s = 0.002;
  const bool has_moved = last_ && last_->matrix() != given.matrix();
  last_ = given;
  given_.add(step_s, numbers_of(given));
  if (variance_s2_ < square(known_s) || frame.color.empty()) {
    odometry_.reset();
  } else if (odometry_) {
    seen_.add(step_s, numbers_of(odometry_->follow(frame, object)));
    learn(step_s, distance_m);
  } else if (has_moved) {
    odometry_.emplace(frame, object);
    seen_ = {};
    seen_.add(step_s, numbers_of(Isometry3d::Identity()));
  }
  return delay_s() == 0 || !has_moved
             ? given
             : given * pose_of(given_.at(0)).inverse() * pose_of(given_.at(delay_s()));
}

/// Only a change of speed shows a delay. Odometry drifts, so it is believed over a short stretch.
void PoseDelay::learn(double step_s, double distance_m) {
  constexpr double stretch_s = 0.4;
  constexpr double error_lasts_s = 0.05;
  constexpr double nudge_s = 0.005;
  const double noise_m = 0.002 * distance_m;
  const double end_s = std::min(-mean_s_, 0.0);  // The latest moment of which a pose has come.
  const double start_s = std::max(end_s - stretch_s, -seen_.span_s());
  if (start_s >= end_s) {
    return;
  }
  const auto flow_if = [&](double delay_s) {
    return flow_of(given_, start_s + delay_s, end_s + delay_s, distance_m);
  };
  const Eigen::VectorXd slope = (flow_if(mean_s_) - flow_if(mean_s_ - nudge_s)) / nudge_s;
  const Eigen::VectorXd surprise = flow_of(seen_, start_s, end_s, distance_m) - flow_if(mean_s_);
  // What no delay explains tells that the odometry has failed, or that the poses are rough.
  const Eigen::VectorXd rest = surprise - slope * slope.dot(surprise) / (slope.squaredNorm() + 1e-12);
  const double noise_m2 = (square(noise_m) + rest.squaredNorm()) * std::max(error_lasts_s / step_s, 1.0);
  variance_s2_ = 1 / (1 / variance_s2_ + slope.squaredNorm() / noise_m2);
  mean_s_ = std::clamp(mean_s_ + variance_s2_ * slope.dot(surprise) / noise_m2,
                       -DelayedSignal::longest_delay_s, DelayedSignal::longest_delay_s);
}

void PoseDelay::serialise(const Archive& archive) {
  archive.hint("mean_s", mean_s_);
  archive.hint("variance_s2", variance_s2_);
  archive.require(variance_s2_ > 0, "variance_s2");
  archive.serialise("last", last_);
  given_.serialise(archive, "given", numbers_of(Isometry3d::Identity()).size());
}

}  // namespace limber::tracking
