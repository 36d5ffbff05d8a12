#include "vision/recordings/images/mask_labels.hpp"

#include <algorithm>
#include <limber/vision/mask_io.hpp>
#include <limits>
#include <span>
#include <vector>

#include "vision/image/imgproc.hpp"

namespace limber::recordings {
namespace {

using Histogram = std::vector<int>;

template <typename Value>
Histogram histogram_of(const cv::Mat_<Value>& values) {
  Histogram counts(std::numeric_limits<Value>::max() + 1);
  for (int row = 0; row < values.rows; ++row) {
    for (const Value value : std::span(values[row], values.cols)) {
      if (value != 0) {
        ++counts[value];
      }
    }
  }
  return counts;
}

/// Counts the non-zero values.
Histogram histogram(const cv::Mat& values) {
  return values.depth() == CV_16U ? histogram_of<ushort>(values) : histogram_of<uchar>(values);
}

cv::Mat local_extreme(const cv::Mat& values, cv::MorphTypes operation, int window_px) {
  cv::Mat extreme;
  cv::morphologyEx(values, extreme, operation, cv::Mat::ones(window_px, window_px, CV_8U));
  return extreme;
}

cv::Mat local_max(const cv::Mat& values, int window_px) {
  return local_extreme(values, cv::MORPH_DILATE, window_px);
}

cv::Mat local_min(const cv::Mat& values, int window_px) {
  return local_extreme(values, cv::MORPH_ERODE, window_px);
}

/// The pixels near the background that have less than `share` of the highest value near them. The window
/// takes in the ringing of a JPEG block.
cv::Mat fringe(const cv::Mat& values, double share) {
  constexpr int window_px = 17;
  return (values / share < local_max(values, window_px)) & (local_min(values, window_px) == 0);
}

/// `values` with only those left that form flat regions. A soft edge is a slope, so few of its pixels are
/// level with their neighbours. A thin rope has no inside, but nothing near it except background.
cv::Mat flat_values(const cv::Mat& values) {
  constexpr double least_flat_share = 0.4;
  constexpr int least_flat_px = 8;
  const cv::Mat inside = local_max(values, 3) == local_min(values, 3);
  const cv::Mat alone = local_max(values, 5) == local_min(values | (values == 0), 5);
  const cv::Mat speckle = fringe(values, 0.1);
  const Histogram all = histogram(values);
  const Histogram flat = histogram(values & (inside | alone) & ~speckle);
  cv::Mat1b kept(1, 256, uchar{0});
  for (int value = 1; value < 256; ++value) {
    if (flat[value] >= least_flat_px && flat[value] >= least_flat_share * all[value]) {
      kept(value) = value;
    }
  }
  cv::Mat result;
  cv::LUT(values, kept, result);
  return result;
}

/// For each pixel, the non-zero value of `labels` that lies nearest. There must be one.
cv::Mat nearest_labels(const cv::Mat& labels) {
  cv::Mat nearest(labels.size(), CV_8U);
  cv::Mat least_distance(labels.size(), CV_32F, cv::Scalar(1e9));
  for (const int label : mask_labels(labels)) {
    cv::Mat distance;
    cv::distanceTransform(labels != label, distance, cv::DIST_L2, cv::DIST_MASK_5);
    nearest.setTo(label, distance < least_distance);
    least_distance = cv::min(distance, least_distance);
  }
  return nearest;
}

}  // namespace

std::vector<int> thin_values(const cv::Mat& values) {
  constexpr double least_thick_share = 0.6;
  // The pixels that belong to a 2x2 square of one value.
  cv::Mat thick = local_max(values, 2) == local_min(values, 2);
  cv::dilate(thick, thick, cv::Mat::ones(2, 2, CV_8U), {0, 0});
  cv::Mat thick_values;
  values.copyTo(thick_values, thick);
  const Histogram all = histogram(values);
  const Histogram in_squares = histogram(thick_values);
  std::vector<int> thin = mask_labels(values);
  std::erase_if(thin, [&](int value) { return in_squares[value] >= least_thick_share * all[value]; });
  return thin;
}

bool is_made_of_blobs(const cv::Mat& values) {
  return 10 * thin_values(values).size() <= mask_labels(values).size();
}

cv::Mat harden_edges(const cv::Mat& values) {
  const std::vector<int> present = mask_labels(values);
  if (present.size() <= 1 || is_made_of_blobs(values)) {
    return values;
  }
  cv::Mat labels = flat_values(values);
  const std::vector<int> flat = mask_labels(labels);
  if (flat.size() == present.size()) {
    return values;
  }
  const cv::Mat edges = (values != labels) & ~fringe(values, 0.5);
  if (flat.empty()) {
    labels.setTo(present.back(), edges);
  } else {
    nearest_labels(labels).copyTo(labels, edges);
  }
  return labels;
}

}  // namespace limber::recordings

namespace limber {

std::vector<int> mask_labels(const cv::Mat& mask) {
  const recordings::Histogram counts = recordings::histogram(mask);
  std::vector<int> labels;
  for (int value = 1; value < std::ssize(counts); ++value) {
    if (counts[value] > 0) {
      labels.push_back(value);
    }
  }
  return labels;
}

}  // namespace limber
