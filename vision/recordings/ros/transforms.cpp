#include "vision/recordings/ros/transforms.hpp"

#include <set>

#include "vision/recordings/ros/messages.hpp"

namespace limber::ros {

Transforms::Transforms(Bag& bag) {
  for (const auto& [name, topic] : bag.topics()) {
    if (topic.type == "tf2_msgs/TFMessage" || topic.type == "tf/tfMessage") {
      Stream& stream = streams_.emplace_back(Stream{bag.read(name), {}});
      stream.next = stream.messages();
    }
  }
}

void Transforms::advance_to(double recorded_s) {
  constexpr double lookahead_s = 2;  // A robot's state may reach the recorder later than its pictures.
  for (auto& [messages, next] : streams_) {
    for (; next && next->time_s < recorded_s + lookahead_s; next = messages()) {
      take_in(*next);
    }
  }
}

void Transforms::take_in(const Message& message) {
  constexpr double memory_s = 15;
  MessageReader reader(message);
  for (auto left = reader.read<std::uint32_t>(); left > 0; --left) {
    const Header header = reader.header();
    const std::string_view child = reader.text();
    Joint& joint = joints_[std::string(child.substr(child.starts_with('/') ? 1 : 0))];
    if (joints_.size() > max_topics) {
      throw Malformed("it has more tf frames than the limit of 10000");
    }
    if (joint.parent != header.frame) {
      joint = {header.frame, {}};
    }
    joint.poses.erase(joint.poses.begin(), joint.poses.lower_bound(header.time_s - memory_s));
    joint.poses[header.time_s] = reader.transform();
  }
}

std::map<std::string, Eigen::Isometry3d> Transforms::ancestors(std::string frame, double stamp_s) const {
  std::map<std::string, Eigen::Isometry3d> found;
  Eigen::Isometry3d so_far = Eigen::Isometry3d::Identity();
  while (found.emplace(frame, so_far).second && joints_.contains(frame)) {
    const Joint& joint = joints_.at(frame);
    so_far = pose_at(joint.poses, stamp_s) * so_far;
    frame = joint.parent;
  }
  return found;
}

std::optional<Eigen::Isometry3d> Transforms::between(const std::string& from, const std::string& to,
                                                     double stamp_s) const {
  const auto above_target = ancestors(to, stamp_s);
  for (const auto& [frame, from_source] : ancestors(from, stamp_s)) {
    if (const auto shared = above_target.find(frame); shared != above_target.end()) {
      return shared->second.inverse() * from_source;
    }
  }
  return std::nullopt;
}

std::vector<std::string> Transforms::frames() const {
  std::set<std::string> names;
  for (const auto& [child, joint] : joints_) {
    names.insert(joint.parent);
  }
  return {names.begin(), names.end()};
}

}  // namespace limber::ros
