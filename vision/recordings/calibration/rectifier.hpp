#pragma once

#include <limber/vision/frame.hpp>

#include "vision/recordings/calibration/calibration.hpp"

namespace limber::recordings {

/// Turns the images of a rig into those of one pinhole camera with the colour camera's intrinsics.
class Rectifier {
 public:
  /// The rig has a colour calibration, and its calibrations have the sizes of the images.
  /// Pixels whose width is `pixel_aspect` times their height become square, and keep their width.
  explicit Rectifier(const Rig& rig, double pixel_aspect = 1);

  void apply(Frame& frame) const;

  [[nodiscard]] const Undistortion& undistortion() const { return undistortion_; }

 private:
  void trace_depth_rays(const Calibration& depth, const Eigen::Matrix3d& rotation);
  [[nodiscard]] cv::Mat1f aligned(const cv::Mat1f& depth_m) const;

  Calibration target_;
  Undistortion undistortion_;
  /// For each pixel of unaligned depth: its point at 1 m as a homogeneous pixel of the target, less
  /// `offset_`, and half the width that it covers there.
  cv::Mat4f rays_;
  Eigen::Vector3f offset_ = Eigen::Vector3f::Zero();
};

}  // namespace limber::recordings
