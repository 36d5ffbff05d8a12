#include "io/overlay/background_image.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <opencv2/imgproc.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace limber::io {
namespace {

/// The nearest and farthest depth, stray pixels aside, with a margin for what moves later.
std::pair<double, double> depth_range(const cv::Mat& depth) {
  const cv::Mat1f values = depth;
  std::vector<float> known;
  std::copy_if(values.begin(), values.end(), std::back_inserter(known),
               [](float value) { return value > 0 && std::isfinite(value); });
  if (known.empty()) {
    return {0, 1};
  }
  std::ranges::sort(known);
  const std::size_t strays = known.size() / 50;
  return {0.9 * known[strays], 1.1 * known[known.size() - 1 - strays]};
}

}  // namespace

cv::Mat BackgroundImage::draw(const Frame& frame, const std::vector<Result>& objects) {
  if (!frame.color.empty()) {
    if (!normaliser_ || (!is_fitted_ && !objects.empty())) {
      cv::Mat1b marks(frame.color.size(), 0);
      for (const Result& object : objects) {
        marks(object.mask.box).setTo(255, object.mask.pixels);
      }
      normaliser_.emplace(frame.color, marks);
      is_fitted_ = !objects.empty();
    }
    return normaliser_->color(frame.color, {{}, frame.color.size()});
  }
  if (farthest_ == 0) {
    std::tie(nearest_, farthest_) = depth_range(frame.depth);
  }
  constexpr double lightest = 235;
  constexpr double darkest = 45;  // Black is kept for unknown depth.
  const double slope = (darkest - lightest) / (farthest_ - nearest_);
  cv::Mat grey;
  frame.depth.convertTo(grey, CV_8U, slope, lightest - slope * nearest_);
  grey = cv::max(grey, darkest) & (frame.depth > 0);
  cv::Mat image;
  cv::cvtColor(grey, image, cv::COLOR_GRAY2BGR);
  return image;
}

}  // namespace limber::io
