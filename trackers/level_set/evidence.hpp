#pragma once

#include "trackers/level_set/movement.hpp"

namespace limber::tracking {

/// For each cell, the log odds that it is on the object: a sum of terms, each a map of log odds.
[[nodiscard]] cv::Mat1f evidence_of(const Movement& movement, const cv::Mat1f& appearance, float reach);

/// The same for an object that was not seen in the last frame, and so left no outline to carry.
[[nodiscard]] cv::Mat1f evidence_of_return(const Movement& movement, const cv::Mat1f& appearance);

}  // namespace limber::tracking
