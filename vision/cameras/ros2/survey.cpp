#include "vision/cameras/ros2/survey.hpp"

#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/files.hpp"

namespace limber::recordings::ros {

void Snapshot::add(const std::string& topic, const std::string& type, Message message) {
  const std::size_t most = topic.ends_with("tf_static") ? max_topics : is_tf(type) ? 200 : 6;
  std::deque<Message>& kept = messages_[topic];
  kept.push_back(std::move(message));
  if (kept.size() > most) {
    kept.pop_front();
  }
  add_topic(topic, type, 1);
}

Messages Snapshot::read(const std::string& topic) {
  return [left = messages_[topic]]() mutable -> std::optional<Message> {
    if (left.empty()) {
      return std::nullopt;
    }
    Message first = left.front();
    left.pop_front();
    return first;
  };
}

Survey survey(Inbox& inbox, const std::string& name, const RecordingOptions& options) {
  constexpr double settling_s =
      1;  // In which the nodes that run have all been found, and each topic has spoken.
  const auto is_wanted = [&](const std::string& topic, const Offer& offer) {
    return !topic.starts_with("/limber/") && topic != options.mask_topic &&
           (is_tf(offer.type) || offer.type == "sensor_msgs/CameraInfo" || is_visual({offer.type}) ||
            topic.ends_with("/extrinsics/depth_to_color"));
  };
  const auto snapshot = std::make_shared<Snapshot>();
  const double deadline_s = steady_time_s() + first_frame_patience_ms / 1000.0;
  for (double due_s = steady_time_s() + settling_s;;) {
    const std::size_t known = snapshot->topics().size();
    const bool has_new = inbox.follow(is_wanted);
    for (const auto& [topic, messages] : inbox.take()) {
      std::ranges::for_each(
          messages, [&, &on = topic](const Message& each) { snapshot->add(on, inbox.type_of(on), each); });
    }
    due_s = has_new || snapshot->topics().size() > known ? steady_time_s() + settling_s : due_s;
    const bool is_last = steady_time_s() > deadline_s;
    if (is_last &&
        std::ranges::none_of(snapshot->topics(), [](const auto& entry) { return is_visual(entry.second); })) {
      reject(name,
             "no camera sends pictures. Start its driver, and check ROS_DOMAIN_ID." + inbox.list_graph());
    }
    if (!is_last && steady_time_s() < due_s) {
      continue;
    }
    due_s = steady_time_s() + settling_s / 2;
    try {
      const BagCamera camera = camera_in(*snapshot, name, options);
      const bool has_depth = camera.topics.depth && (camera.stream.rig.color || !options.camera.empty());
      if (is_last || ((has_depth || !options.with_depth) && camera.topics.trouble.empty())) {
        return {snapshot, camera};
      }
    } catch (const TopicsUnclear&) {
      throw;
    } catch (const std::runtime_error&) {  // What is missing or malformed may yet come whole.
      if (is_last) {
        throw;
      }
    }
  }
}

}  // namespace limber::recordings::ros
