#include "vision/picture.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace limber {
namespace {

bool shows_color(const cv::Mat& image, double range) {
  constexpr double least_share_of_range = 0.03;  // Above what compression adds to grey.
  if (image.channels() == 1) {
    return false;
  }
  std::vector<cv::Mat> channels;
  cv::split(image, channels);
  return std::max(cv::norm(channels[0], channels[1], cv::NORM_INF),
                  cv::norm(channels[2], channels[1], cv::NORM_INF)) > least_share_of_range * range;
}

}  // namespace

Picture::Picture(const cv::Mat& first) {
  constexpr double headroom = 0.1;     // For what gets brighter or darker later.
  constexpr double ample_range = 128;  // Of an 8-bit picture that is left as it is.
  constexpr double least_range = 16;   // Stretching less than this would only show the steps.
  // A median drops hot and dead pixels. A quantile would drop small bright objects too.
  cv::Mat clean;
  cv::medianBlur(first, clean, 3);
  if (clean.channels() == 4) {
    cv::cvtColor(clean, clean, cv::COLOR_BGRA2BGR);
  }
  double darkest = 0;
  double brightest = 0;
  cv::minMaxIdx(clean.reshape(1), &darkest, &brightest);
  const double range = std::max(brightest - darkest, least_range);
  has_color_ = shows_color(clean, range);
  if (first.depth() != CV_8U || range < ample_range) {
    const double black = std::max(0.0, darkest - headroom * range);
    gain_ = 255 / (darkest + (1 + headroom) * range - black);
    offset_ = -gain_ * black;
  }
}

cv::Mat3b Picture::color(const cv::Mat& image, const cv::Rect& window) const {
  return converted(image, window, 3);
}

cv::Mat1b Picture::grey(const cv::Mat& image, const cv::Rect& window) const {
  return converted(image, window, 1);
}

cv::Mat Picture::converted(const cv::Mat& image, const cv::Rect& window, int channels) const {
  if (window.empty()) {
    return {};
  }
  const auto inside = [&](cv::Point pixel) {
    return cv::Point(std::clamp(pixel.x, 0, image.cols - 1), std::clamp(pixel.y, 0, image.rows - 1));
  };
  const cv::Point one(1, 1);
  const cv::Rect source(inside(window.tl()), inside(window.br() - one) + one);
  cv::Mat pixels;
  image(source).convertTo(pixels, CV_8U, gain_, offset_);
  if (pixels.channels() != channels) {
    const int to_color = pixels.channels() == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_BGRA2BGR;
    cv::cvtColor(pixels, pixels, channels == 1 ? cv::COLOR_BGR2GRAY : to_color);
  }
  if (source.size() != window.size()) {
    const cv::Size missing = window.size() - source.size();
    const int left = std::clamp(source.x - window.x, 0, missing.width);
    const int top = std::clamp(source.y - window.y, 0, missing.height);
    cv::copyMakeBorder(pixels, pixels, top, missing.height - top, left, missing.width - left,
                       cv::BORDER_REPLICATE);
  }
  return pixels;
}

}  // namespace limber
