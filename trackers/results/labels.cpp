#include "trackers/results/labels.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/core.hpp>

#include "core/numbers.hpp"

namespace limber::tracking {
namespace {

double squared_distance_to_box(const cv::Rect& box, const Eigen::Vector2d& pixel) {
  return square(pixel.x() - std::clamp<double>(pixel.x(), box.x, box.br().x - 1)) +
         square(pixel.y() - std::clamp<double>(pixel.y(), box.y, box.br().y - 1));
}

double squared_distance_to_mask(const Mask& mask, const Eigen::Vector2d& pixel) {
  double least = std::numeric_limits<double>::infinity();
  for (int v = 0; v < mask.box.height; ++v) {
    const double across = square(mask.box.y + v - pixel.y());
    for (int u = 0; across < least && u < mask.box.width; ++u) {
      if (mask.pixels(v, u) != 0) {
        least = std::min(least, across + square(mask.box.x + u - pixel.x()));
      }
    }
  }
  return least;
}

}  // namespace

std::map<int, Mask> masks_by_label(const cv::Mat1w& labels) {
  std::map<int, Mask> masks;
  for (int v = 0; v < labels.rows; ++v) {
    const std::uint16_t* row = labels[v];
    for (int start = 0, end = 0; start < labels.cols; start = end) {
      while (end < labels.cols && row[end] == row[start]) {
        ++end;
      }
      if (row[start] != 0) {
        masks[row[start]].box |= cv::Rect(start, v, end - start, 1);
      }
    }
  }
  for (auto& [label, mask] : masks) {
    mask.frame = labels.size();
    mask.pixels = labels(mask.box) == label;
  }
  return masks;
}

cv::Mat1b pixels_in(const Mask& mask, const cv::Rect& box) {
  cv::Mat1b pixels = cv::Mat1b::zeros(box.size());
  if (const cv::Rect shared = mask.box & box; !shared.empty()) {
    mask.pixels(shared - mask.box.tl()).copyTo(pixels(shared - box.tl()));
  }
  return pixels;
}

cv::Mat1w label_image(const std::vector<Result>& results, cv::Size size) {
  cv::Mat1w labels(size, 0);
  for (const Result& result : results) {
    if (!result.mask.box.empty()) {
      labels(result.mask.box).setTo(result.label, result.mask.pixels);
    }
  }
  return labels;
}

int nearest_label(const std::map<int, Mask>& masks, const Eigen::Vector2d& pixel) {
  int nearest = masks.begin()->first;
  if (masks.size() == 1) {
    return nearest;
  }
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [label, mask] : masks) {
    if (squared_distance_to_box(mask.box, pixel) < least) {
      if (const double distance = squared_distance_to_mask(mask, pixel); distance < least) {
        least = distance;
        nearest = label;
      }
    }
  }
  return nearest;
}

}  // namespace limber::tracking

namespace limber {

cv::Mat1b Mask::whole() const {
  cv::Mat1b mask(frame, 0);
  if (!box.empty()) {
    pixels.copyTo(mask(box));
  }
  return mask;
}

}  // namespace limber
