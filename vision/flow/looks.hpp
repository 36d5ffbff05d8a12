#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "vision/flow/warp.hpp"

namespace limber {

/// A picture as motion is measured in it. The channels are brightness, two of colour, and the detail in the
/// brightness, which a change of light leaves alone.
using Looks = cv::Mat4b;
using Planes = std::array<cv::Mat1f, 4>;

/// From 8-bit BGR or grey.
[[nodiscard]] Looks looks_of(const cv::Mat& picture);

[[nodiscard]] Looks halved(const Looks& looks);

[[nodiscard]] Planes planes_of(const Looks& looks);

/// The planes of what `looks` holds at the end of each step of `flow`.
[[nodiscard]] Planes warped_planes(const Looks& looks, const Flow& flow);
[[nodiscard]] Planes warped_planes(const cv::Mat4f& maps, const Flow& flow);

/// The sum over the channels of the absolute difference.
[[nodiscard]] cv::Mat1f difference(const Planes& one, const Planes& other);

}  // namespace limber
