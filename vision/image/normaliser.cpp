#include "vision/image/normaliser.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include <numeric>
#include "core/archive.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

constexpr double least_range = 16;  // Stretching less than this would only show the steps.

/// The range of the 16-bit values under a mask, but for the darkest and the brightest twentieth.
std::pair<double, double> bulk_of(const cv::Mat& image, const cv::Mat1b& mask) {
  std::vector<double> counts(1 << 16);
  for (int v = 0; v < image.rows; ++v) {
    const auto* const row = image.ptr<std::uint16_t>(v);
    for (int i = 0; i < image.cols * image.channels(); ++i) {
      counts[row[i]] += static_cast<int>(mask(v, i / image.channels()) != 0);
    }
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto value_at = [&](double share) {
    return static_cast<double>(std::ranges::lower_bound(counts, share * counts.back()) - counts.begin());
  };
  return {value_at(0.05), value_at(0.95)};
}

std::pair<double, double> range_around(const cv::Mat& image, const cv::Mat1b& objects) {
  constexpr int least_margin_px = 32;
  const cv::Rect box = cv::boundingRect(objects);
  const cv::Rect around =
      grown(box, std::max({box.width, box.height, least_margin_px})) & cv::Rect({}, image.size());
  const auto own = bulk_of(image(box), objects(box));
  const auto near = bulk_of(image(around), cv::Mat1b(around.size(), 255));
  return {std::min(own.first, near.first), std::max(own.second, near.second)};
}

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

std::pair<double, double> without_outliers(std::pair<double, double> whole, std::pair<double, double> core) {
  constexpr double most_spans = 4;  // The core then still has 50 steps of an 8-bit image.
  const double span = core.second - core.first;
  if (span <= 0 || whole.second - whole.first <= most_spans * span) {
    return whole;
  }
  return {std::max(whole.first, core.first - span), std::min(whole.second, core.second + span)};
}

Normaliser::Normaliser(const cv::Mat& first, const cv::Mat& objects) {
  constexpr double headroom = 0.1;     // For what gets brighter or darker later.
  constexpr double ample_range = 128;  // Of an 8-bit image that is left as it is.
  // A median drops hot and dead pixels. A quantile would drop small bright objects too.
  cv::Mat clean;
  cv::medianBlur(first, clean, 3);
  if (clean.channels() == 4) {
    cv::cvtColor(clean, clean, cv::COLOR_BGRA2BGR);
  }
  double darkest = 0;
  double brightest = 0;
  cv::minMaxIdx(clean.reshape(1), &darkest, &brightest);
  if (first.depth() == CV_16U && objects.size() == first.size() && cv::countNonZero(objects) > 0) {
    auto core = range_around(clean, objects != 0);
    core.second = std::max(core.second, core.first + least_range);
    std::tie(darkest, brightest) = without_outliers({darkest, brightest}, core);
  }
  const double range = std::max(brightest - darkest, least_range);
  has_color_ = shows_color(clean, range);
  if (first.depth() != CV_8U || range < ample_range) {
    const double black = std::max(0.0, darkest - headroom * range);
    gain_ = 255 / (darkest + (1 + headroom) * range - black);
    offset_ = -gain_ * black;
  }
}

void Normaliser::serialise(const Archive& archive) {
  archive.serialise("gain", gain_);
  archive.serialise("offset", offset_);
}

cv::Mat Normaliser::in_8_bits(const cv::Mat& image) const {
  cv::Mat pixels;
  image.convertTo(pixels, CV_8U, gain_, offset_);
  return pixels;
}

cv::Mat3b Normaliser::color(const cv::Mat& image, const cv::Rect& window) const {
  return converted(image, window, 3);
}

cv::Mat1b Normaliser::grey(const cv::Mat& image, const cv::Rect& window) const {
  return converted(image, window, 1);
}

cv::Mat Normaliser::converted(const cv::Mat& image, const cv::Rect& window, int channels) const {
  if (window.empty()) {
    return {};
  }
  const auto inside = [&](cv::Point pixel) {
    return cv::Point(std::clamp(pixel.x, 0, image.cols - 1), std::clamp(pixel.y, 0, image.rows - 1));
  };
  const cv::Point one(1, 1);
  const cv::Rect source(inside(window.tl()), inside(window.br() - one) + one);
  cv::Mat pixels = in_8_bits(image(source));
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

}  // namespace limber::vision
