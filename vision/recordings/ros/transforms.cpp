#include "vision/recordings/ros/transforms.hpp"

#include <fmt/core.h>

#include <set>

namespace limber::recordings::ros {
namespace {

constexpr double usual_lateness_s = 2;  // A robot's state may reach the recorder later than its images.
constexpr double most_lateness_s = 30;
constexpr double slack_s = 0.25;  // For which a joint that moves may be taken to stand.

/// /robot/tf is of the topics below /robot, and /tf of all. A topic of another name may hold anything.
int rank_of(const std::string& topic, const std::string& own_topic) {
  const std::string space = topic.substr(0, topic.rfind('/') + 1);
  const std::string leaf = topic.substr(space.size());
  return leaf != "tf" && leaf != "tf_static" ? -2
         : own_topic.starts_with(space)      ? static_cast<int>(space.size())
                                             : -1;
}

bool differ(const Eigen::Isometry3d& one, const Eigen::Isometry3d& other) {
  constexpr double noise = 1e-4;  // In metres and radians.
  return !(one.matrix() - other.matrix()).isZero(noise);
}

}  // namespace

Transforms::Transforms(Bag& bag, const std::string& own_topic) : own_topic_(own_topic) {
  for (const auto& [name, topic] : bag.topics()) {
    if (topic.type != "tf2_msgs/TFMessage" && topic.type != "tf/tfMessage") {
      continue;
    }
    Stream& stream = streams_.emplace_back(
        Stream{name, rank_of(name, own_topic), name.ends_with("tf_static"), bag.read(name)});
    stream.next = stream.messages();
    // A static transform holds also before it was recorded.
    for (const Messages all = stream.is_static ? bag.read(name) : nullptr;
         const auto message = all ? all() : std::nullopt;) {
      take_in(stream, *message, false);
    }
  }
}

void Transforms::add(const std::string& topic, const Message& message) {
  recorded_s_ = message.time_s;
  read_until(HUGE_VAL);
  const auto known = std::ranges::find(streams_, topic, &Stream::topic);
  take_in(known != streams_.end() ? *known
                                  : streams_.emplace_back(Stream{topic, rank_of(topic, own_topic_),
                                                                 topic.ends_with("tf_static")}),
          message, true);
}

/// Returns whether there is more.
bool Transforms::read_until(double recorded_s) {
  for (Stream& stream : streams_) {
    for (; stream.next && stream.next->time_s < (stream.is_static ? recorded_s_ : recorded_s);
         stream.next = stream.messages()) {
      take_in(stream, *stream.next, true);
    }
  }
  return std::ranges::any_of(streams_, [](const Stream& stream) { return !stream.is_static && stream.next; });
}

void Transforms::take_in(const Stream& stream, const Message& message, bool may_replace) {
  constexpr double memory_s = 15;
  MessageReader reader(message);
  for (auto left = reader.read<std::uint32_t>(); left > 0; --left) {
    const Header header = reader.header();
    const std::string_view child = reader.text();
    const std::optional<Eigen::Isometry3d> pose = reader.transform();
    if (!pose) {  // As tf2 does. Detectors of markers publish such for what they do not see.
      continue;
    }
    Joint& joint = joints_[without_slash(child)];
    if (joints_.size() > max_topics) {
      throw Malformed("it has more tf frames than the limit of 10000");
    }
    const Stream* const owner = joint.stream;
    const bool is_equal = owner != nullptr && owner->rank == stream.rank;
    if (is_equal && stream.rank < 0 && owner != &stream && owner->is_static == stream.is_static) {
      joint.rival = &stream;
      continue;
    }
    if ((owner != nullptr && owner->rank > stream.rank) || (is_equal && !may_replace)) {
      continue;
    }
    if (owner != &stream || joint.parent != header.frame || stream.is_static) {
      joint = {header.frame, &stream, is_equal ? joint.rival : nullptr};
    }
    joint.poses[header.time_s] = *pose;
    joint.arrivals.emplace_back(message.time_s, header.time_s);
    for (; joint.poses.size() > 2 && joint.arrivals[1].first < recorded_s_ - memory_s;
         joint.arrivals.pop_front()) {
      joint.poses.erase(joint.arrivals.front().second);
    }
  }
}

std::optional<std::pair<Transforms::Chain, Transforms::Chain>> Transforms::chains(
    const std::string& from, const std::string& to) const {
  const auto ancestors = [&](const std::string& frame) {
    Chain chain{frame};
    while (joints_.contains(chain.back()) && chain.size() <= joints_.size()) {
      chain.push_back(joints_.at(chain.back()).parent);
    }
    return chain;
  };
  Chain up = ancestors(from);
  Chain down = ancestors(to);
  const auto shared = std::ranges::find_first_of(up, down);
  if (shared == up.end()) {
    return std::nullopt;
  }
  down.erase(std::ranges::find(down, *shared), down.end());
  up.erase(shared, up.end());
  return std::pair(up, down);
}

/// If the joint's stamps are of another clock, the recorder's clock is all that the two have in common.
double Transforms::stamp_for(const Joint& joint, double stamp_s) const {
  constexpr double most_skew_s = 5;
  const auto& [recorded_s, own_stamp_s] = joint.arrivals.back();
  const double converted_s = recorded_s_ - (recorded_s - own_stamp_s);
  const bool is_covered =
      stamp_s > joint.poses.begin()->first - slack_s && stamp_s < joint.poses.rbegin()->first + slack_s;
  return is_covered || std::abs(converted_s - stamp_s) < most_skew_s ? stamp_s : converted_s;
}

Eigen::Isometry3d Transforms::along(const Chain& chain, double stamp_s, Found& found) const {
  constexpr double longest_gap_s = 2;
  Eigen::Isometry3d so_far = Eigen::Isometry3d::Identity();
  for (const std::string& child : chain) {
    const Joint& joint = joints_.at(child);
    const KeyPoses& poses = joint.poses;
    const double key = stamp_for(joint, stamp_s);
    so_far = pose_at(poses, key) * so_far;
    const std::string name = fmt::format("the tf from {} to {}", joint.parent, child);
    if (joint.rival != nullptr) {
      found.fault =
          fmt::format("{} is on both {} and {}. Keep only that of this camera's robot, or give --pose", name,
                      joint.stream->topic, joint.rival->topic);
    }
    if (poses.size() < 2) {
      continue;
    }
    const auto later = key <= poses.begin()->first    ? std::next(poses.begin())
                       : key >= poses.rbegin()->first ? std::prev(poses.end())
                                                      : poses.lower_bound(key);
    const auto earlier = std::prev(later);
    const bool moves = differ(earlier->second, later->second);
    if (std::abs(key - std::clamp(key, earlier->first, later->first)) > slack_s) {
      const std::string_view edge =
          key < earlier->first ? "starts after the first frames" : "ends before the last frames";
      (moves ? found.fault : found.doubt) =
          fmt::format("{} {}. {}", name, edge,
                      moves ? "Pick a stretch that it covers with --start and --end"
                            : "It is taken to stand still there, as it does next to them");
    } else if (key != stamp_s) {
      found.doubt = fmt::format(
          "{} is stamped by another clock than the pictures, so they are matched by when they were recorded",
          name);
    } else if (moves && later->first - earlier->first > longest_gap_s) {
      found.doubt = fmt::format("{} has a gap of {:.3g} s, across which it is taken to move evenly", name,
                                later->first - earlier->first);
    }
  }
  return so_far;
}

std::optional<Transforms::Found> Transforms::between(const std::string& from, const std::string& to,
                                                     double stamp_s, double recorded_s) {
  recorded_s_ = recorded_s;
  const auto is_behind = [&](const std::string& child) {
    const Joint& joint = joints_.at(child);
    return !joint.stream->is_static &&
           (joint.poses.size() < 2 || joint.poses.rbegin()->first < stamp_for(joint, stamp_s));
  };
  std::optional<std::pair<Chain, Chain>> path;
  for (int round = 1; round * usual_lateness_s <= most_lateness_s; ++round) {
    const bool has_more = read_until(recorded_s + round * usual_lateness_s);
    path = chains(from, to);
    if (!has_more || (path && std::ranges::none_of(path->first, is_behind) &&
                      std::ranges::none_of(path->second, is_behind))) {
      break;
    }
  }
  if (!path) {
    return std::nullopt;
  }
  Found found;
  found.transform = along(path->second, stamp_s, found).inverse() * along(path->first, stamp_s, found);
  return found;
}

std::vector<std::string> Transforms::frames() const {
  std::set<std::string> names;
  for (const auto& [child, joint] : joints_) {
    names.insert({joint.parent, child});
  }
  return {names.begin(), names.end()};
}

}  // namespace limber::recordings::ros
