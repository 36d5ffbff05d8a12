#pragma once

#include <opencv2/core/mat.hpp>
#include <utility>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// The part of an image's `whole` range of values that is worth keeping, if those that matter lie in `core`.
/// A speck or a scale bar may be hundreds of times as bright as the object.
[[nodiscard]] std::pair<double, double> without_outliers(std::pair<double, double> whole,
                                                         std::pair<double, double> core);

/// Shows the frames of one video in 8 bits. The first frame fixes the range of intensities, so 16-bit and
/// dim images need no setting and a value means the same in every frame.
///
/// An image is grey, BGR or BGRA, with the first's bit depth. Only the pixels of the window are touched. A
/// window may stick out of the image, whose border is then repeated. What is returned is always a copy.
class Normaliser {
 public:
  Normaliser() = default;
  /// In 16 bits the range is fitted to the non-zero pixels of `objects` and what surrounds them, if given.
  explicit Normaliser(const cv::Mat& first, const cv::Mat& objects = {});

  /// With the channels that it has.
  [[nodiscard]] cv::Mat in_8_bits(const cv::Mat& image) const;

  [[nodiscard]] cv::Mat3b color(const cv::Mat& image, const cv::Rect& window) const;
  [[nodiscard]] cv::Mat1b grey(const cv::Mat& image, const cv::Rect& window) const;

  /// False also for a grey image that is stored in three channels, as in most videos.
  [[nodiscard]] bool has_color() const { return has_color_; }

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] cv::Mat converted(const cv::Mat& image, const cv::Rect& window, int channels) const;

  double gain_ = 1;
  double offset_ = 0;
  bool has_color_ = false;
};

}  // namespace limber::vision
