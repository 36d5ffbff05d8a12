#pragma once

#include "trackers/estimation/delayed_signal.hpp"
#include "vision/depth/odometry.hpp"

namespace limber::tracking {

/// Estimates how late a moving camera's poses come, by comparing them with the motion that its frames show.
/// Once that is known it no longer looks.
class PoseDelay {
 public:
  /// The camera's pose when the frame was taken. `object` is left out of the scene, and is `distance_m` away.
  [[nodiscard]] Eigen::Isometry3d corrected(const Eigen::Isometry3d& given, double step_s,
                                            const vision::Observation& frame, const cv::Mat1b& object,
                                            double distance_m);

  [[nodiscard]] double delay_s() const;

  void serialise(const Archive& archive);

 private:
  void learn(double step_s, double distance_m);

  DelayedSignal given_;
  DelayedSignal seen_;
  std::optional<vision::Odometry> odometry_;
  std::optional<Eigen::Isometry3d> last_;
  double mean_s_ = 0;
  double variance_s2_ = 0.005;  ///< Of a delay of some 70 ms.
};

}  // namespace limber::tracking
