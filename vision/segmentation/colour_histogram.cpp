#include "vision/segmentation/colour_histogram.hpp"

#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "vision/image/archived_images.hpp"

namespace limber::vision {
namespace {

constexpr double dark_offset = 16;  // Keeps the noise of dark pixels from becoming a strong hue.

/// From 0 for black to 1 for white.
double log_brightness(double value) {
  return std::log(1 + value / dark_offset) / std::log(1 + 255 / dark_offset);
}

/// Spreads counts to similar hues, and to other brightnesses for shade that has not been seen yet.
cv::Mat1f spread(const cv::Mat1f& counts) {
  constexpr double any_brightness = 0.02;
  cv::Mat1f hues = counts.clone().reshape(1, ColourBins::levels * ColourBins::hues);
  cv::GaussianBlur(hues, hues, {3, 3}, 0.7);
  cv::Mat1f levels = hues.reshape(1, ColourBins::levels);
  cv::GaussianBlur(levels, levels, {1, 5}, 0, 0.9);
  cv::Mat1f mean;
  cv::reduce(levels, mean, 0, cv::REDUCE_AVG);
  return cv::Mat1f(levels + any_brightness * cv::repeat(mean, ColourBins::levels, 1)).reshape(1, 1);
}

}  // namespace

ColourBins::ColourBins() {
  for (int value = 0; value < std::ssize(log_); ++value) {
    log_[value] = static_cast<std::int16_t>(nearest_int(log_range * log_brightness(value)));
  }
  for (int index = 0; index < std::ssize(hue_); ++index) {
    constexpr double knee = 0.2;  // Bins are finest near grey, where most things differ least.
    const double ratio = 1.0 * index / log_range - 1;
    const double position = (1 + knee) * ratio / (std::abs(ratio) + knee);
    hue_[index] = static_cast<std::uint8_t>(nearest_int((hues - 3) * (position + 1) / 2) + 1);
  }
  for (int sum = 0; sum < std::ssize(level_); ++sum) {
    level_[sum] =
        static_cast<std::int16_t>(nearest_int((levels - 1) * log_brightness(sum / 3.0)) * hues * hues);
  }
}

ColourHistogram::ColourHistogram() : fresh_(1, ColourBins::count, 0.F), density_(1, ColourBins::count, 0.F) {}

void ColourHistogram::learn() {
  constexpr double fewest_samples = 20;
  constexpr double rate = 0.3;
  constexpr double anchor_share = 0.5;
  const double samples = cv::sum(fresh_)[0];
  if (samples < fewest_samples) {
    return;
  }
  const cv::Mat1f latest = spread(fresh_) * (ColourBins::count / samples);
  fresh_ = 0;
  if (anchor_.empty()) {
    anchor_ = latest;
    latest.copyTo(density_);
  }
  density_ = (1 - rate) * density_ + rate * (anchor_share * anchor_ + (1 - anchor_share) * latest);
}

void ColourHistogram::serialise(const Archive& archive) {
  archive.hint("fresh", fresh_);
  archive.hint("density", density_);
  if (archive.kept("is_anchored", !anchor_.empty()) && anchor_.empty()) {
    anchor_ = density_.clone();
  }
  archive.hint("anchor", anchor_);
}

}  // namespace limber::vision
