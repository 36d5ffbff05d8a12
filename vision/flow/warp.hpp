#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber::vision {

/// For each pixel of one image, the step to where it lies in another.
using Flow = cv::Mat2f;

/// For the step of each pixel of `flow`, calls `visit(pixel, top, bottom, right, down)` with the two pairs of
/// pixels of `image` that it ends between, and how far between them. The image is continuous and at least
/// 2 x 2, and goes on past its border as it ends.
template <typename Pixel, typename Visit>
void for_each_source(const cv::Mat_<Pixel>& image, const Flow& flow, Visit visit) {
  const int width = flow.cols;
  const int stride = image.cols;
  const Pixel* pixels = image[0];
  const cv::Vec2f last(std::nextafter(image.cols - 1.F, 0.F), std::nextafter(image.rows - 1.F, 0.F));
  std::vector<int> sources(width);
  std::vector<float> rights(width);
  std::vector<float> downs(width);
  for (int y = 0; y < flow.rows; ++y) {
    const cv::Vec2f* steps = flow[y];
    for (int x = 0; x < width; ++x) {  // On its own, this loop vectorises.
      const float u = std::min(last[0], std::max(0.F, x + steps[x][0]));
      const float v = std::min(last[1], std::max(0.F, y + steps[x][1]));
      sources[x] = static_cast<int>(v) * stride + static_cast<int>(u);
      rights[x] = u - static_cast<int>(u);
      downs[x] = v - static_cast<int>(v);
    }
    for (int x = 0; x < width; ++x) {
      visit(y * width + x, pixels + sources[x], pixels + sources[x] + stride, rights[x], downs[x]);
    }
  }
}

/// What `image` holds at the end of each step of `flow`.
template <typename Value>
cv::Mat_<Value> warp(const cv::Mat_<Value>& image, const Flow& flow) {
  cv::Mat_<Value> warped(flow.size());
  for_each_source(image, flow,
                  [out = warped[0]](int at, const Value* top, const Value* bottom, float right, float down) {
                    out[at] = (top[0] + (top[1] - top[0]) * right) * (1 - down) +
                              (bottom[0] + (bottom[1] - bottom[0]) * right) * down;
                  });
  return warped;
}

template <typename Value>
Value sample(const cv::Mat_<Value>& image, const cv::Vec2f& at) {
  return warp(image, Flow(1, 1, at))(0, 0);
}

}  // namespace limber::vision
