#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "vision/flow/warp.hpp"

namespace limber::vision {

/// An image as motion is measured in it. The channels are brightness, two of colour, and the detail in the
/// brightness, which a change of light leaves alone.
using FlowFeatures = cv::Mat4b;
using Planes = std::array<cv::Mat1f, 4>;

/// From 8-bit BGR or grey.
[[nodiscard]] FlowFeatures features_of(const cv::Mat& image);

[[nodiscard]] FlowFeatures halved(const FlowFeatures& features);

[[nodiscard]] Planes planes_of(const FlowFeatures& features);

/// The planes of what `looks` holds at the end of each step of `flow`.
[[nodiscard]] Planes warped_planes(const FlowFeatures& features, const Flow& flow);
[[nodiscard]] Planes warped_planes(const cv::Mat4f& maps, const Flow& flow);

/// The sum over the channels of the absolute difference.
[[nodiscard]] cv::Mat1f difference(const Planes& one, const Planes& other);

}  // namespace limber::vision
