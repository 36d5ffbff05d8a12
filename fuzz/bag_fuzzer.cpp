#include "fuzz/fuzzing.hpp"
#include "vision/recordings/ros/bag.hpp"

/// ROS 1 bags, MCAP files and SQLite bags, through to aligned frames and their poses.
void limber::fuzz::feed(std::string_view bytes) {
  if (recordings::ros::starts_like_bag(bytes)) {
    play(as_file(bytes, "input.bag"), {.world = bytes.size() % 4 == 0 ? "base" : ""});
  }
}
