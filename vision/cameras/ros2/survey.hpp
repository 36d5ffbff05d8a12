#pragma once

#include "vision/cameras/ros2/inbox.hpp"
#include "vision/recordings/ros/bag_camera.hpp"

namespace limber::recordings::ros {

/// The latest few messages of each topic, to which the rules for bags apply.
class Snapshot final : public Bag {
 public:
  Snapshot() { set_format("ROS 2"); }

  void add(const std::string& topic, const std::string& type, Message message);
  [[nodiscard]] Messages read(const std::string& topic) override;

 private:
  std::map<std::string, std::deque<Message>> messages_;
};

[[nodiscard]] inline bool is_tf(const std::string& type) {
  return type == "tf2_msgs/TFMessage";
}

struct Survey {
  std::shared_ptr<Snapshot> snapshot;
  BagCamera camera;
};

/// Listens until the graph has a camera and has stopped growing. Throws InputError, with what is there, if
/// none turns up.
[[nodiscard]] Survey survey(Inbox& inbox, const std::string& name, const RecordingOptions& options);

}  // namespace limber::recordings::ros
