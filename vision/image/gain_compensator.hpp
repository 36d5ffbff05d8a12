#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// Undoes sudden changes of the light, so that the colours that a tracker has learned stay true. It takes for
/// one whatever multiplies nearly all of the image alike, and leaves its pattern. Slow changes are left to
/// learning.
class GainCompensator {
 public:
  explicit GainCompensator(const cv::Mat& first);

  /// The next image in the light of the first. One that is unlike the first in size or type is left alone.
  [[nodiscard]] cv::Mat steadied(const cv::Mat& image);

  void serialise(const Archive& archive);

 private:
  /// The logarithms of each channel (rows) at a grid of places, or 0 where it is clipped.
  using Samples = Eigen::Matrix3Xf;

  [[nodiscard]] static Samples samples_of(const cv::Mat& image);

  cv::Size size_;
  int type_;
  Samples last_;
  Samples lately_;  ///< A running mean, which shows a change that takes several frames.
  Eigen::Vector3f log_gain_ = Eigen::Vector3f::Zero();
};

}  // namespace limber::vision
