#include "vision/cameras/ros2/inbox.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <utility>

#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {

#if !LIMBER_WITH_ROS2
std::shared_ptr<Node> join_graph() {
  throw InputError(fmt::format("ROS 2 cannot be joined: {}.", without_ros2));
}
#endif

double steady_time_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool Inbox::follow(const Wish& is_wanted) {
  bool has_new = false;
  for (const auto& [topic, offer] : node_->offers()) {
    const auto known = followed_.find(topic);
    if (!is_wanted(topic, offer) || (known != followed_.end() && known->second.first == offer)) {
      continue;
    }
    const std::size_t most = offer.type.starts_with("sensor_msgs/") ? 4 : 10'000;
    followed_.erase(topic);
    followed_[topic] = {offer, node_->subscribe(topic, offer, [this, name = topic, most](Message message) {
                          const std::scoped_lock lock(mutex_);
                          std::deque<Message>& queue = waiting_[name];
                          queue.push_back(std::move(message));
                          if (queue.size() > most) {
                            queue.pop_front();
                          }
                          has_news_.notify_one();
                        })};
    has_new = true;
  }
  std::erase_if(followed_, [&](const auto& entry) { return !is_wanted(entry.first, entry.second.first); });
  return has_new;
}

std::map<std::string, std::deque<Message>> Inbox::take(std::chrono::milliseconds moment) {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, moment, [&] { return !waiting_.empty(); });
  std::erase_if(waiting_, [&](const auto& entry) { return !followed_.contains(entry.first); });
  return std::exchange(waiting_, {});
}

std::string Inbox::list_graph() const {
  std::string text;
  for (const auto& [topic, offer] : node_->offers()) {
    text += fmt::format("\n  {} ({})", printable(topic), printable(offer.type));
  }
  return text.empty() ? " No topic is published there at all." : " These are published:" + text;
}

}  // namespace limber::recordings::ros
