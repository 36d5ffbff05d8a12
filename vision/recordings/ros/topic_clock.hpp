#pragma once

#include "vision/recordings/ros/topics.hpp"
#include "vision/recordings/stamp_clock.hpp"

namespace limber::recordings::ros {

/// Which clock gives the times of a bag's frames. A stamp tells when an image was taken, which is better
/// than when it was recorded. But some drivers set none, or always the same, or take each from another clock.
struct TopicClock {
  TopicClock(Bag& bag, const ImageTopics& topics);

  [[nodiscard]] double stamp_s(const Message& message) const {
    return is_by_stamp ? MessageReader(message).header().time_s : message.time_s;
  }

  bool is_by_stamp = true;
  StampClock steady;
};

}  // namespace limber::recordings::ros
