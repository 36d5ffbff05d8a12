#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "vision/cameras/ros2/node.hpp"

namespace limber::recordings::ros {

/// Collects the messages of some topics, while their publishers come and go.
class Inbox {
 public:
  using Wish = std::function<bool(const std::string& topic, const Offer&)>;

  Inbox() : node_(join_graph()) {}

  /// Subscribes to the topics that are wished for, and leaves the others. Returns whether any is new.
  bool follow(const Wish& is_wanted);

  /// All that has come since the last call, by topic. If that is nothing, it waits so long for some.
  [[nodiscard]] std::map<std::string, std::deque<Message>> take(
      std::chrono::milliseconds moment = std::chrono::milliseconds(50));

  /// Of each topic that it follows.
  [[nodiscard]] const std::string& type_of(const std::string& topic) const {
    return followed_.at(topic).first.type;
  }

  /// A line for each topic in the graph.
  [[nodiscard]] std::string list_graph() const;

 private:
  std::shared_ptr<Node> node_;
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::map<std::string, std::deque<Message>> waiting_;
  std::map<std::string, std::pair<Offer, Node::Subscription>> followed_;  // Last, so that it ends first.
};

}  // namespace limber::recordings::ros
