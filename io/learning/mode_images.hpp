#pragma once

#include <limber/shapes/learned.hpp>
#include <opencv2/core/mat.hpp>

namespace limber::io {

/// The share of the examples' variance that each mode holds.
[[nodiscard]] Eigen::VectorXd variance_shares(const LearnedShape& shape);

/// The shape at -2, 0 and +2 standard deviations of one mode, side by side; in 3D, from three sides.
[[nodiscard]] cv::Mat3b mode_image(const LearnedShape& shape, int mode);

}  // namespace limber::io
