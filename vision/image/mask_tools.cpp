#include "vision/image/mask_tools.hpp"

#include <algorithm>
#include <limits>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {

std::vector<int> areas_of(const cv::Mat1i& pieces) {
  std::vector<int> areas(*std::max_element(pieces.begin(), pieces.end()) + 1);
  for (const int piece : pieces) {
    areas[piece] += static_cast<int>(piece != 0);
  }
  return areas;
}

cv::Mat1b with_sharp_outline(cv::Mat1b mask, const cv::Mat3b& image) {
  constexpr int rounds = 3;
  constexpr float least_contrast = 25;
  cv::Mat3f colours;
  image.convertTo(colours, CV_32F);
  const auto local_mean = [&](const cv::Mat1f& weight) {
    cv::Mat3f weights;
    cv::merge(std::vector{weight, weight, weight}, weights);
    cv::Mat3f sums = colours.mul(weights);
    cv::GaussianBlur(sums, sums, {0, 0}, 2);
    cv::GaussianBlur(weights, weights, {0, 0}, 2);
    return cv::Mat3f(sums / (weights + cv::Scalar::all(1e-9)));
  };
  for (int round = 0; round < rounds; ++round) {
    cv::Mat1f inside;
    cv::Mat1f outside;
    cv::distanceTransform(mask, inside, cv::DIST_L2, 3);
    cv::distanceTransform(~mask, outside, cv::DIST_L2, 3);
    cv::Mat1f depth_inside;
    cv::pow(cv::min(inside, 5), 4, depth_inside);
    const cv::Mat3f own = local_mean(depth_inside);
    const cv::Mat3f other = local_mean(cv::min(outside, 2));
    mask.forEach([&](uchar& value, const int* at) {
      const cv::Vec3f contrast = own(at) - other(at);
      if (inside(at) + outside(at) < 1.5F && cv::norm(contrast) > least_contrast) {
        value = (colours(at) - other(at)).dot(contrast) > contrast.dot(contrast) / 2 ? 255 : 0;
      }
    });
  }
  return mask;
}

double overlap_of(const cv::Mat1b& one, const cv::Mat1b& other) {
  return cv::countNonZero(one & other) / (cv::countNonZero(one | other) + 1e-9);
}

cv::Mat1b widened(const cv::Mat1b& mask, int radius_px) {
  cv::Mat1b result;
  cv::dilate(mask, result, cv::Mat(), {-1, -1}, radius_px);
  return result;
}

cv::Mat1b crests_of(const cv::Mat1f& depth) {
  cv::Mat1f nearest = depth.clone();
  cv::Mat1f farthest;
  nearest.setTo(std::numeric_limits<float>::max() / 2, depth == 0);
  cv::erode(nearest, nearest, cv::Mat(), {-1, -1}, 3);
  cv::dilate(depth, farthest, cv::Mat(), {-1, -1}, 8);
  return (depth > 0) & (depth < 1.015 * nearest) & (farthest > 1.15 * depth);
}

cv::Mat1i pieces_of(const cv::Mat1b& mask, const cv::Mat1f& depth) {
  constexpr float step = 1.04F;
  cv::Mat1b joined = mask.clone();
  if (!depth.empty()) {
    cv::Mat1f nearest(mask.size(), std::numeric_limits<float>::max());
    depth.copyTo(nearest, mask & (depth > 0));
    cv::erode(nearest, nearest, cv::Mat(), {-1, -1}, 2);
    joined &= depth / step < nearest;
  }
  cv::Mat1i pieces;
  cv::connectedComponents(joined, pieces);
  return pieces;
}

cv::Mat1b pieces_above(const cv::Mat1b& mask, double area_px) {
  cv::Mat1i pieces;
  cv::connectedComponents(mask, pieces);
  const std::vector<int> areas = areas_of(pieces);
  cv::Mat1b large(mask.size());
  std::transform(pieces[0], pieces[0] + pieces.total(), large[0],
                 [&](int piece) { return areas[piece] > area_px ? 255 : 0; });
  return large;
}

cv::Mat1b piece_near(const cv::Mat1i& pieces, cv::Point pixel) {
  std::vector<cv::Point> all;
  cv::findNonZero(pieces, all);
  return pieces ==
         pieces(*std::ranges::min_element(all, {}, [&](cv::Point each) { return cv::norm(each - pixel); }));
}

cv::Mat1f with_gaps_filled(const cv::Mat1f& depth) {
  cv::Mat distances;
  cv::Mat1i nearest;
  cv::distanceTransform(depth == 0, distances, nearest, cv::DIST_L2, 3, cv::DIST_LABEL_PIXEL);
  std::vector<float> known = depths_under(depth > 0, depth);
  known.insert(known.begin(), 0);  // The labels count from 1.
  cv::Mat1f filled(depth.size());
  std::transform(nearest.begin(), nearest.end(), filled.begin(), [&](int label) { return known.at(label); });
  return filled;
}

}  // namespace limber::vision
