#pragma once

#include "vision/recordings/ros/bag.hpp"
#include "vision/recordings/ros/message_writer.hpp"

namespace limber::recordings::ros {

/// What the publishers of a topic have in common.
struct Offer {
  std::string type;  ///< As in ROS 1, such as "sensor_msgs/Image".
  bool is_reliable = true;
  bool is_latched = true;

  bool operator==(const Offer&) const = default;
};

/// The node /limber in the graph of ROS 2. Any thread may use it.
class Node {
 public:
  /// Ends when it is destroyed.
  using Subscription = std::shared_ptr<void>;

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  /// The topics that others publish now.
  [[nodiscard]] virtual std::map<std::string, Offer> offers() = 0;

  /// `receive` is called on another thread. A message's time is that of the steady clock.
  [[nodiscard]] virtual Subscription subscribe(const std::string& topic, const Offer& offer,
                                               std::function<void(Message)> receive) = 0;

  /// Announces the topic if it is new, and makes the message only if someone listens.
  virtual void publish(const std::string& topic, std::string_view type,
                       const std::function<MessageWriter()>& message) = 0;
};

/// The process's one node, in the domain and the range that ROS's variables name. Throws InputError if they
/// cannot be used, or limber was built without Cyclone DDS.
[[nodiscard]] std::shared_ptr<Node> join_graph();

[[nodiscard]] double steady_time_s();

}  // namespace limber::recordings::ros
