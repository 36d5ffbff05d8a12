#pragma once

#include <limber/vision/frame.hpp>

#include "vision/recordings/calibration.hpp"

namespace limber {

/// Turns the images of a rig into those of one pinhole camera with the colour camera's intrinsics.
class Rectifier {
 public:
  /// The rig has a colour calibration, and its calibrations have the sizes of the images.
  explicit Rectifier(const Rig& rig);

  void apply(Frame& frame) const;

  // From the colour picture as it was taken.
  [[nodiscard]] cv::Mat undistorted(const cv::Mat& labels) const;
  [[nodiscard]] Eigen::Vector2d undistorted(const Eigen::Vector2d& pixel) const;

 private:
  void trace_depth_rays(const Calibration& depth, const Eigen::Matrix3d& rotation);
  [[nodiscard]] cv::Mat1f aligned(const cv::Mat1f& depth_m) const;

  Calibration target_;
  cv::Mat2f sources_;  ///< Where each pixel lies in the picture as taken. Empty if that is the same place.
  /// For each pixel of unaligned depth: its point at 1 m as a homogeneous pixel of the target, less
  /// `offset_`, and half the width that it covers there.
  cv::Mat4f rays_;
  Eigen::Vector3f offset_ = Eigen::Vector3f::Zero();
};

}  // namespace limber
