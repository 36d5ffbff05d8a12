#pragma once

#include <memory>

#include "trackers/segment/forces.hpp"

namespace limber::tracking::segmentation {

/// For an image that two colours do not describe, such as a photograph. It parts the mean colours on either
/// side of the nearest stretch of `start` (after Lankton and Tannenbaum, 2008), and draws the outline back to
/// that. There is none unless `start` follows a border.
[[nodiscard]] std::unique_ptr<Force> local_force(const Channels& channels, const shapes::Field& start);

}  // namespace limber::tracking::segmentation
