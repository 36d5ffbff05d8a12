#pragma once

#include <limber/trackers/result.hpp>

namespace limber::tracking {

/// The intersection over the union; 1 for two empty masks.
[[nodiscard]] double overlap_of(const Mask& first, const Mask& second);

/// Moves the outline or curve of `result`, with its mask, `share` of the way to that of `other`. Of two that
/// are too unlike to have a mean, the nearer is taken. Pixels that are not zero in `taken` stay other
/// objects'.
void blend_shape(Result& result, const Result& other, double share, const cv::Mat1b& taken);

}  // namespace limber::tracking
