#pragma once

#include <opencv2/core.hpp>

namespace limber::simulation {

/// The image as a camera records it: a little blurred, and grainy.
[[nodiscard]] cv::Mat3b sense_color(const cv::Mat3b& exact, cv::RNG& random);

/// Depth in millimetres as a structured-light camera records it. Its noise grows with distance squared, and
/// it has holes, which read 0: in the projector's shadow beside each step, and in specks anywhere.
[[nodiscard]] cv::Mat1w sense_depth(const cv::Mat1f& exact_m, cv::RNG& random);

}  // namespace limber::simulation
