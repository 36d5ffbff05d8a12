#pragma once

#include <limber/trackers/tracker.hpp>

#include "physics/contact/grasps.hpp"
#include "trackers/estimation/delayed_signal.hpp"

namespace limber::tracking {

/// Estimates how late the grippers' positions come and by what constant offset they are off, from where the
/// frames alone put the points that they hold. It is a Kalman filter, in the world's frame.
class GripperCalibration {
 public:
  /// `scale` is that of the scene.
  explicit GripperCalibration(double scale);

  /// Takes the grippers that a frame lists, and gives them as they were when it was taken.
  [[nodiscard]] std::vector<Gripper> corrected(std::vector<Gripper> grippers, double step_s);

  /// The pins of those, which yield along their way by as much as the delay is in doubt.
  [[nodiscard]] std::vector<physics::Spring> pins(const physics::Grasps& grasps,
                                                  const std::vector<Gripper>& grippers,
                                                  const Eigen::Affine3d& to_loop) const;

  /// Whether this frame would tell enough to be worth a fit without the pins.
  [[nodiscard]] bool is_informative() const;

  /// `miss` leads from a corrected gripper to where such a fit has put it.
  void learn(int id, const Eigen::Vector3d& miss, double step_s);

  /// Learns from those that are about to take hold of a rope or a sheet, and corrects them anew: fingers
  /// close around the middle of what they hold.
  void learn_from_grasps(std::vector<Gripper>& grippers, const physics::Grasps& grasps, const Mesh& mesh,
                         const Eigen::Affine3d& to_loop);

  [[nodiscard]] double delay_s() const;
  [[nodiscard]] Eigen::Vector3d offset_m() const;

  void serialise(const Archive& archive);

 private:
  /// `slope` leads from the delay and the offset to a miss.
  void update(const Eigen::Matrix<double, 3, 4>& slope, const Eigen::Vector3d& miss, double noise_m2);

  double scale_;
  Eigen::Vector4d mean_ = Eigen::Vector4d::Zero();  ///< The delay, and the offset.
  Eigen::Matrix4d covariance_;
  std::map<int, DelayedSignal> paths_;
};

}  // namespace limber::tracking
