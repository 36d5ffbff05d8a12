#pragma once

#include <opencv2/core/mat.hpp>

namespace limber {

/// Shows the frames of one video in 8 bits. The first frame fixes the range of intensities, so 16-bit and
/// dim pictures need no setting and a value means the same in every frame.
///
/// An image is grey, BGR or BGRA, with the first's bit depth. Only the pixels of the window are touched. A
/// window may stick out of the image, whose border is then repeated. What is returned is always a copy.
class Picture {
 public:
  explicit Picture(const cv::Mat& first);

  [[nodiscard]] cv::Mat3b color(const cv::Mat& image, const cv::Rect& window) const;
  [[nodiscard]] cv::Mat1b grey(const cv::Mat& image, const cv::Rect& window) const;

  /// False also for a grey picture that is stored in three channels, as in most films.
  [[nodiscard]] bool has_color() const { return has_color_; }

 private:
  [[nodiscard]] cv::Mat converted(const cv::Mat& image, const cv::Rect& window, int channels) const;

  double gain_ = 1;
  double offset_ = 0;
  bool has_color_ = false;
};

}  // namespace limber
