#pragma once

#include <functional>
#include <limber/trackers/tracker.hpp>
#include <opencv2/core.hpp>

namespace limber::test {

/// From 0 to about 1: smooth spots some five pixels apart, in closed form, so that no interpolation flatters
/// a result. Each `pattern` is another.
inline double speckle(const Eigen::Vector2d& material, std::uint64_t pattern = 0) {
  constexpr double pitch = 5;
  const Eigen::Array2d place = material / pitch;
  double sum = 0;
  for (int near = 0; near < 9; ++near) {
    const Eigen::Array2d cell = place.floor() + Eigen::Array2d(near % 3 - 1, (near - near % 3) / 3.0 - 1);
    std::uint64_t bits =
        static_cast<std::uint64_t>(cell.x() + 1e4 + 1e5 * (cell.y() + 1e4)) + (pattern << 40U);
    for (int round = 0; round < 2; ++round) {
      bits = (bits ^ (bits >> 29U)) * 0x9E3779B97F4A7C15U;
    }
    const auto draw = [&](unsigned shift) { return static_cast<double>((bits >> shift) & 1023U) / 1023; };
    const double squared = (place - cell - Eigen::Array2d(draw(24), draw(34))).square().sum();
    sum += squared < 1 ? (0.3 + 0.7 * draw(44)) * std::pow(1 - squared, 5) : 0;
  }
  return sum;
}

/// An 8-bit frame of 200 pixels to a side, with `brightness` from 0 to 1 at each, and noise.
inline Frame filmed(const std::function<double(const Eigen::Vector2d&)>& brightness, int seed,
                    double noise = 1.5) {
  cv::RNG random(seed);
  cv::Mat1b image(200, 200);
  for (int v = 0; v < image.rows; ++v) {
    for (int u = 0; u < image.cols; ++u) {
      image(v, u) =
          cv::saturate_cast<uchar>(30 + 130 * brightness(Eigen::Vector2d(u, v)) + random.gaussian(noise));
    }
  }
  Frame frame;
  frame.color = image;
  return frame;
}

inline cv::Mat1b box_mask(const cv::Rect& box) {
  cv::Mat1b mask(200, 200, uchar{0});
  mask(box) = 255;
  return mask;
}

/// A square of speckle on a plain ground, which is stretched by a hundredth more in each frame. From frame 3
/// on it may lie `is_elsewhere`.
struct StretchedSquare {
  bool is_elsewhere = false;
  cv::Rect box{15, 15, 80, 80};

  [[nodiscard]] Eigen::Affine2d map(int index) const {
    return Eigen::Translation2d(Eigen::Vector2d::Constant(is_elsewhere && index >= 3 ? 90 : 0)) *
           Eigen::Scaling(1 + 0.01 * index, 1.0);
  }

  /// The frame in which it moves has a mask.
  [[nodiscard]] Frame frame(int index) const {
    const Eigen::Affine2d back = map(index).inverse();
    const auto is_on = [&](const Eigen::Vector2d& pixel) {
      return cv::Rect2d(box).contains({(back * pixel).x(), (back * pixel).y()});
    };
    Frame made = filmed(
        [&](const Eigen::Vector2d& pixel) { return is_on(pixel) ? speckle(back * pixel) : 0; }, index + 1);
    if (is_elsewhere && index == 3) {
      made.mask = box_mask(box + cv::Point(90, 90));
    }
    return made;
  }

  /// After frame 5.
  [[nodiscard]] Tracker tracker() const {
    Tracker tracking(frame(0), box_mask(box),
                     {.object = "patch", .points = {Eigen::Vector2d(30, 40), Eigen::Vector2d(80, 70)}});
    for (int index = 1; index <= 5; ++index) {
      tracking.track(frame(index));
    }
    return tracking;
  }
};

}  // namespace limber::test
