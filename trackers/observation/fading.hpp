#pragma once

#include <limber/trackers/result.hpp>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// Restores the contrast of objects that fade into a plain ground, as fluorescent cells do when they bleach.
/// The ground stays as it is, so no change of the light explains that. Images have 8 bits.
class Fading {
 public:
  /// Nothing unless the objects glow on a plain ground.
  [[nodiscard]] static std::optional<Fading> of(const cv::Mat& first, const std::vector<Result>& objects);

  [[nodiscard]] cv::Mat restored(const cv::Mat& image) const;

  /// Measures the objects as they were found, in the image as it was given.
  void learn(const cv::Mat& image, const std::vector<Result>& objects);

  void serialise(const Archive& archive);

 private:
  Fading(const cv::Scalar& ground, const cv::Scalar& contrast) : ground_(ground), contrast_(contrast) {}

  cv::Scalar ground_;
  cv::Scalar contrast_;  ///< Of the objects against it, at first.
  double share_ = 1;     ///< Of that, which is left.
};

}  // namespace limber::tracking
