#pragma once

#include "vision/recordings/raw_stream.hpp"

// Holds what a recording and its user say of its geometry against its first frame.
namespace limber::recordings {

/// The calibration for images of this size. Throws InputError if it cannot be theirs.
[[nodiscard]] Calibration fitted_to(cv::Size size, Calibration calibration, const RawStream& stream);

/// How many of the values of float depth make a metre. Throws InputError if they cannot be metres, and no
/// unit is given.
[[nodiscard]] double float_counts_per_m(const cv::Mat1f& depth, std::optional<double> given,
                                        const RawStream& stream);

}  // namespace limber::recordings
