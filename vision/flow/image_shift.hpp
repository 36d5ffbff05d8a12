#pragma once

#include <opencv2/core/mat.hpp>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// Measures how the whole image moves, as when a stage or a camera is knocked, by phase correlation (Kuglin
/// and Hines 1975). Images have 8 bits.
class ImageShift {
 public:
  explicit ImageShift(const cv::Mat& first);

  /// By how many pixels more it has moved to this image than to the last.
  [[nodiscard]] cv::Vec2f camera_jump_to(const cv::Mat& image);

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] cv::Mat1f thumbnail_of(const cv::Mat& image) const;

  int cell_px_;
  cv::Mat1f last_;
  cv::Vec2f step_px_;
};

}  // namespace limber::vision
