#pragma once

#include "vision/recordings/ros/topics.hpp"

// The RealSense SDK records into bags, with topics of its own for all but the images.
namespace limber::recordings::ros {

[[nodiscard]] bool is_realsense_bag(const Bag& bag);

[[nodiscard]] Rig realsense_rig(Bag& bag, const ImageTopics& topics);

[[nodiscard]] double realsense_counts_per_m(Bag& bag, const ImageTopic& depth);

}  // namespace limber::recordings::ros
