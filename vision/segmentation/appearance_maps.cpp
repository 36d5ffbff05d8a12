#include "vision/segmentation/appearance_maps.hpp"

#include "vision/flow/affine_motion.hpp"
#include "vision/flow/optical_flow.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

cv::Mat2f own_motion(const cv::Mat3b& image, std::span<const cv::Mat3b> later) {
  constexpr double working_pixels = 110'000;
  constexpr float least_noise_px = 0.25;
  const double scale = std::min(std::sqrt(working_pixels / static_cast<double>(image.total())), 1.0);
  const auto pyramid = [&](const cv::Mat3b& full) {
    cv::Mat3b small;
    cv::resize(full, small, {}, scale, scale, cv::INTER_AREA);
    return pyramid_of(features_of(small));
  };
  const FlowPyramid first = pyramid(image);
  cv::Mat2f sum(first.front().size(), cv::Vec2f());
  for (const cv::Mat3b& other : later) {
    const Flow flow = optical_flow(first, pyramid(other), {});
    const cv::Mat2f own =
        flow - dominant_motion(flow, cv::Mat1b(flow.size(), 255)).value_or(AffineMotion()).flow(flow.size());
    std::vector<float> speeds;
    std::transform(own.begin(), own.end(), std::back_inserter(speeds),
                   [](const cv::Vec2f& step) { return std::hypot(step[0], step[1]); });
    sum += own / (std::max(2 * quantile(speeds, 0.5), least_noise_px) * static_cast<double>(later.size()));
  }
  cv::resize(sum, sum, image.size());
  return sum;
}

/// For each pixel of `outline`, the distance between the means of a map on its two sides.
cv::Mat1f steps_across(const cv::Mat& map, const cv::Mat1b& mask, double sigma_px) {
  std::vector<cv::Mat> channels;
  cv::split(map, channels);
  cv::Mat1f squares(mask.size(), 0);
  std::array<cv::Mat1f, 2> sides;
  std::array<cv::Mat1f, 2> weights;
  for (std::size_t side = 0; side < 2; ++side) {
    cv::Mat(side == 0 ? mask : ~mask).convertTo(sides.at(side), CV_32F);
    cv::GaussianBlur(sides.at(side), weights.at(side), {}, sigma_px);
  }
  for (const cv::Mat1f channel : channels) {
    std::array<cv::Mat1f, 2> means;
    for (std::size_t side = 0; side < 2; ++side) {
      cv::GaussianBlur(channel.mul(sides.at(side)), means.at(side), {}, sigma_px);
      means.at(side) /= weights.at(side) + 1e-3;
    }
    squares += (means[0] - means[1]).mul(means[0] - means[1]);
  }
  return squares / (squares + 1);
}

}  // namespace

AppearanceMaps::AppearanceMaps(cv::Mat3b image, std::span<const cv::Mat3b> later, const cv::Mat1f& depth_m)
    : colour(std::move(image)) {
  constexpr int least_side_px = 32;
  constexpr double step = 0.015;  // Of the distance.
  if (!later.empty() && std::min(colour.rows, colour.cols) >= least_side_px) {
    motion = own_motion(colour, later);
  }
  if (!depth_m.empty() && cv::countNonZero(depth_m) > 0) {
    // Where most is blank, the object has been cut out, and the blank is what lay behind it.
    const bool is_cut_out = 3 * cv::countNonZero(depth_m) < depth_m.rows * depth_m.cols;
    cv::log(is_cut_out ? depth_m.clone().setTo(2 * cv::norm(depth_m, cv::NORM_INF), depth_m == 0)
                       : with_gaps_filled(depth_m),
            depth);
    depth /= step;
    is_measured = widened(depth_m > 0, 3);
  }
}

AppearanceMaps AppearanceMaps::part(const cv::Rect& window, cv::Size size) const {
  const auto of = [&](const cv::Mat& map, int interpolation) {
    cv::Mat small;
    if (!map.empty()) {
      cv::resize(map(window), small, size, 0, 0, interpolation);
    }
    return small;
  };
  AppearanceMaps maps(of(colour, cv::INTER_AREA));
  maps.motion = of(motion, cv::INTER_AREA);
  maps.depth = of(depth, cv::INTER_NEAREST);
  return maps;
}

double AppearanceMaps::outline_strength(const cv::Mat1b& mask) const {
  constexpr double colour_step = 14;  // In CIELAB, with 8 bits.
  const cv::Rect bounds({}, mask.size());
  const cv::Rect window = grown(cv::boundingRect(mask), 12) & bounds;
  const AppearanceMaps near = part(window, window.size());
  const cv::Mat1b own = mask(window).clone();
  cv::Mat lab;
  cv::cvtColor(near.colour, lab, cv::COLOR_BGR2Lab);
  lab.convertTo(lab, CV_32F);
  cv::multiply(lab, cv::Scalar(0.6, 1.5, 1.5) / colour_step,
               lab);  // Shading changes lightness within one object.
  cv::Mat1f strength = steps_across(lab, own, 2);
  if (!motion.empty()) {
    constexpr double share = 0.6;  // A part has a colour of its own more often than a motion.
    strength = (1 - share) * strength + share * steps_across(near.motion, own, 5);
  }
  if (!depth.empty()) {
    const cv::Mat1f either =
        1 - (1 - 0.8 * strength).mul(1 - steps_across(near.depth, own, 2.5).setTo(0, ~is_measured(window)));
    const double share = cv::norm(near.colour) > 0 ? 0.3 : 0;
    // What is to be tracked with depth has some.
    strength = (share * strength + (1 - share) * either) * (1 + cv::mean(is_measured, mask)[0] / 255) / 2;
  }
  cv::Mat1b inner;
  cv::erode(own, inner, cv::Mat(), {-1, -1}, 1, cv::BORDER_CONSTANT, 0);
  cv::rectangle(strength, bounds - window.tl(), 0.3);  // The frame's edge may be an outline or not.
  return cv::mean(strength, own & ~inner)[0];
}

}  // namespace limber::vision
