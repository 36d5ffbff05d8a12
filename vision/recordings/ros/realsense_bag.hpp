#pragma once

#include "vision/recordings/ros/topics.hpp"

// The RealSense SDK records into bags, with topics of its own for all but the pictures.
namespace limber::ros {

[[nodiscard]] bool is_realsense_bag(const Bag& bag);

[[nodiscard]] Rig realsense_rig(Bag& bag, const Feeds& feeds);

[[nodiscard]] double realsense_counts_per_m(Bag& bag, const Feed& depth);

}  // namespace limber::ros
