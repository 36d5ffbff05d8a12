#include <fmt/ranges.h>

#include "core/numbers.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/ros/bag_camera.hpp"
#include "vision/recordings/ros/realsense_bag.hpp"
#include "vision/recordings/ros/transforms.hpp"
#include "vision/recordings/stamp_clock.hpp"

namespace limber::recordings::ros {
namespace {

using PoseAt = std::function<Eigen::Isometry3d(double stamp_s, double recorded_s)>;
using GripperAt = std::function<Gripper(double stamp_s, double recorded_s)>;

/// Which clock gives the times of a bag's frames. A stamp tells when an image was taken, which is better
/// than when it was recorded. But some drivers set none, or always the same, or take each from another clock.
struct TopicClock {
  TopicClock(Bag& bag, const ImageTopics& topics) {
    constexpr double most_skew_s = 5;
    const auto lag_s = [](const ImageTopic& topic) { return topic.first.time_s - topic.header.time_s; };
    std::vector<double> paces;
    for (const std::optional<ImageTopic>& topic : {topics.color, topics.depth}) {
      const auto steps_s = topic ? first_steps_s(bag, *topic) : std::vector<std::pair<double, double>>();
      const auto still = std::ranges::count(steps_s, 0, &std::pair<double, double>::first);
      is_by_stamp = is_by_stamp && 2 * still <= std::ssize(steps_s);
      for (const auto& [stamp_step_s, recorded_step_s] : steps_s) {
        if (stamp_step_s > 0 && stamp_step_s < longest_step_s && recorded_step_s > 0) {
          paces.push_back(stamp_step_s / recorded_step_s);
        }
      }
    }
    if (topics.color && topics.depth && std::abs(lag_s(*topics.color) - lag_s(*topics.depth)) > most_skew_s) {
      is_by_stamp = false;
    }
    steady = StampClock(is_by_stamp && !paces.empty() ? quantile(paces, 0.5) : 1);
  }

  [[nodiscard]] double stamp_s(const Message& message) const {
    return is_by_stamp ? MessageReader(message).header().time_s : message.time_s;
  }

  bool is_by_stamp = true;
  StampClock steady;
};

/// Builds the stream of a bag.
class BagStream {
 public:
  BagStream(const std::filesystem::path& path, const RecordingOptions& options)
      : options_(options), bag_(open_bag(path)), camera_(camera_in(*bag_, path, options)) {}

  RawStream build() {
    const TopicClock clock(*bag_, topics_);
    stream_.time_source = clock.is_by_stamp ? time_sources::stamps : time_sources::recorder;
    stream_.has_poses = !options_.world.empty();
    stream_.count =
        std::min(topics_.leader().topic.count, topics_.depth.value_or(topics_.leader()).topic.count);
    if (!is_realsense_bag(*bag_)) {
      stream_.notes.push_back("topics:" + list_topics(*bag_));
    }
    const LazyFrames color =
        topics_.color ? lazy_frames_of("colour", *topics_.color, camera_.color, clock) : nullptr;
    const LazyFrames depth =
        topics_.depth ? lazy_frames_of("depth", *topics_.depth, camera_.depth, clock) : nullptr;
    stream_.lazy_frames = [lazy_frames = paired(color, depth, stream_), bag = bag_, path = stream_.path,
                           warnings = stream_.warnings] {
      std::optional<LazyFrame> lazy_frame = lazy_frames();
      if (bag->is_cut_off()) {
        warn_of_cut(*warnings, path);
      }
      return lazy_frame;
    };
    return stream_;
  }

 private:
  LazyFrames lazy_frames_of(std::string_view role, const ImageTopic& topic, const Decode& decode,
                            TopicClock clock) {
    stream_.notes.insert(stream_.notes.begin(), fmt::format("{} topic: {}", role, topic.name));
    const bool leads = topic.name == topics_.leader().name;
    const PoseAt pose =
        stream_.has_poses && leads ? poses_by_tf(topic.header.frame, options_.world, "--world") : nullptr;
    const auto grippers = std::make_shared<std::vector<GripperAt>>();
    for (std::size_t id = 0; leads && id < options_.gripper_frames.size(); ++id) {
      grippers->push_back(gripper_by_tf(static_cast<int>(id)));
    }
    return [messages = bag_->read(topic.name), decode, clock, pose, grippers,
            stream = RawStream{.path = stream_.path, .format = {}, .warnings = stream_.warnings},
            keeps_all = options_.fps && !(topics_.color && topics_.depth),
            repeats = 0]() mutable -> std::optional<LazyFrame> {
      while (const std::optional<Message> message = messages()) {
        const double stamp_s = clock.stamp_s(*message);
        const std::optional<double> time_s = clock.steady.time_s(stamp_s, message->time_s);
        if (clock.steady.has_jumped()) {
          stream.warn(
              "clock",
              "the clock of its stamps jumps. Across the jump, times go by when the frames were recorded.");
        }
        if (time_s || keeps_all) {
          LazyFrame lazy_frame{time_s.value_or(stamp_s), [decode, message, grippers, stamp_s] {
                                 Frame frame = decode(*message);
                                 for (const GripperAt& gripper : *grippers) {
                                   frame.grippers.push_back(gripper(stamp_s, message->time_s));
                                 }
                                 return frame;
                               }};
          if (pose) {
            lazy_frame.pose = [pose, stamp_s, recorded_s = message->time_s] {
              return pose(stamp_s, recorded_s);
            };
          }
          return lazy_frame;
        }
        stream.warn("repeats",
                    fmt::format("{} picture(s) are stamped no later than the one before, and were left out.",
                                ++repeats));
      }
      return std::nullopt;
    };
  }

  /// It is open until its topic, if it has one, says otherwise.
  [[nodiscard]] GripperAt gripper_by_tf(int id) const {
    const auto& [frame, given] = options_.gripper_frames[id];
    const std::string topic = bag_->topics().contains(given) ? given : "/" + given;
    if (!given.empty() &&
        !(bag_->topics().contains(topic) && bag_->topics().at(topic).type == "std_msgs/Bool")) {
      reject(stream_.path,
             fmt::format("has no std_msgs/Bool on {}. Name a topic of that type that is true while the "
                         "gripper is closed, or none.",
                         given));
    }
    const Messages messages = given.empty() ? nullptr : bag_->read(topic);
    return [id, pose = poses_by_tf(frame, topics_.leader().header.frame, "--gripper-frame"), messages,
            next = std::optional<Message>(),
            is_closed = given.empty()](double stamp_s, double recorded_s) mutable {
      for (next = next || !messages ? next : messages(); next && next->time_s <= recorded_s;
           next = messages()) {
        is_closed = MessageReader(*next).read<std::uint8_t>() != 0;
      }
      const Eigen::Isometry3d hand = pose(stamp_s, recorded_s);
      return is_closed ? Gripper{id, hand.translation(), Eigen::Quaterniond(hand.linear())}
                       : Gripper{id, Eigen::Vector3d::Constant(NAN)};
    };
  }

  [[nodiscard]] PoseAt poses_by_tf(const std::string& child, const std::string& parent,
                                   std::string_view flag) const {
    return [transforms = std::make_shared<Transforms>(*bag_, topics_.leader().name),
            from = without_slash(child), to = without_slash(parent), flag, path = stream_.path,
            warnings = stream_.warnings](double stamp_s, double recorded_s) {
      const std::optional<Transforms::Found> found = transforms->between(from, to, stamp_s, recorded_s);
      if (!found) {
        reject(path,
               fmt::format("has no tf from {} to {}. Record /tf and /tf_static, and give {} one of: {}.",
                           from, to, flag, fmt::join(transforms->frames(), ", ")));
      }
      if (!found->fault.empty()) {
        reject(path, found->fault + ".");
      }
      if (!found->doubt.empty()) {
        (*warnings)["tf"] = fmt::format("{}: {}.", path.string(), found->doubt);
      }
      return found->transform;
    };
  }

  const RecordingOptions& options_;
  std::shared_ptr<Bag> bag_;
  BagCamera camera_;
  const ImageTopics& topics_ = camera_.topics;
  RawStream& stream_ = camera_.stream;
};

}  // namespace
}  // namespace limber::recordings::ros

namespace limber::recordings {

RawStream open_ros(const std::filesystem::path& path, const RecordingOptions& options) {
  return ros::BagStream(path, options).build();
}

}  // namespace limber::recordings
