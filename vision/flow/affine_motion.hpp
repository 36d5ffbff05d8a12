#pragma once

#include <optional>

#include "vision/flow/warp.hpp"

namespace limber::vision {

/// A flow that is linear in the pixel's position.
struct AffineMotion {
  cv::Matx23f terms = cv::Matx23f::zeros();

  [[nodiscard]] static AffineMotion shift(const cv::Vec2f& step) { return {{0, 0, step[0], 0, 0, step[1]}}; }
  [[nodiscard]] cv::Vec2f at(const cv::Vec2f& pixel) const {
    return terms * cv::Vec3f(pixel[0], pixel[1], 1);
  }

  /// Where the step from `pixel` ends, and the pixel whose step ends at `source`.
  [[nodiscard]] cv::Vec2f source_of(const cv::Vec2f& pixel) const { return pixel + at(pixel); }
  [[nodiscard]] cv::Vec2f target_of(const cv::Vec2f& source) const;

  /// By how much the steps multiply an area, kept to what one frame can plausibly do.
  [[nodiscard]] float area_ratio() const;

  [[nodiscard]] Flow flow(cv::Size size) const;
};

/// The motion that most of the `chosen` pixels share. Nothing if there are too few.
[[nodiscard]] std::optional<AffineMotion> dominant_motion(const Flow& flow, const cv::Mat1b& chosen);

}  // namespace limber::vision
