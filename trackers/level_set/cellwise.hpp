#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#include "core/numbers.hpp"

namespace limber::tracking {

/// A new map of what `function` makes of each cell of continuous maps of one size.
template <typename Function, typename First, typename... Others>
auto cellwise(Function function, const cv::Mat_<First>& first, const cv::Mat_<Others>&... others) {
  cv::Mat_<decltype(function(First(), Others()...))> result(first.size());
  [&, count = first.total(), out = result[0]](const auto*... in) {
    for (std::size_t at = 0; at < count; ++at) {
      out[at] = function(in[at]...);
    }
  }(first[0], others[0]...);
  return result;
}

/// The same for a test, which gives 255 where it holds.
template <typename Test, typename... Values>
cv::Mat1b where(Test test, const cv::Mat_<Values>&... maps) {
  return cellwise([=](const Values&... values) -> uchar { return test(values...) ? 255 : 0; }, maps...);
}

inline cv::Mat1b above(const cv::Mat1f& map, float threshold) {
  return where([=](float value) { return value > threshold; }, map);
}

/// From a sample of the `chosen` cells. 0 if there are none.
inline float quantile_over(const cv::Mat1f& map, const cv::Mat1b& chosen, double share) {
  const int stride = map.total() > 10'000 ? 4 : 2;
  std::vector<float> values;
  for (int y = 0; y < map.rows; y += stride) {
    for (int x = 0; x < map.cols; x += stride) {
      if (chosen(y, x) != 0) {
        values.push_back(map(y, x));
      }
    }
  }
  return quantile(values, share);
}

/// The mean of `map` over the cells near an outline.
inline float mean_on_rim(const cv::Mat1f& map, const cv::Mat1f& depth) {
  constexpr float rim_cells = 6;
  return static_cast<float>(
      cv::mean(map, where([](float distance) { return std::abs(distance) < rim_cells; }, depth))[0]);
}

/// `value`, kept between -1 and 1.
inline float saturated(float value) {
  return std::min(std::max(value, -1.F), 1.F);
}

}  // namespace limber::tracking
