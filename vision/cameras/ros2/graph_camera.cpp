#include "vision/cameras/ros2/graph_camera.hpp"

#include <fmt/ranges.h>

#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace ros {
namespace {

double fps_of(Bag& bag, const ImageTopic& topic) {
  std::vector<double> steps_s;
  for (const auto& [stamp_step_s, arrival_step_s] : first_steps_s(bag, topic)) {
    steps_s.push_back(stamp_step_s > 0 ? stamp_step_s : arrival_step_s);
  }
  return steps_s.empty() ? usual_fps : 1 / std::max(quantile(steps_s, 0.3), 1e-3);
}

CameraRequest with_whole_names(CameraRequest request) {
  const auto complete = [](std::string& topic) { topic = topic.empty() ? "" : "/" + without_slash(topic); };
  complete(request.options.mask_topic);
  for (auto& [frame, topic] : request.options.gripper_frames) {
    complete(topic);
  }
  if (!request.address.empty() || !request.size.empty() || request.options.fps) {
    reject(request.name,
           "takes what is published as it is. Name it ros2: alone, with no --size or --fps, and choose with "
           "--color-topic and --depth-topic.");
  }
  return request;
}

}  // namespace

GraphCamera::GraphCamera(const CameraRequest& request)
    : request_(with_whole_names(request)),
      start_(survey(inbox_, request_.name, request_.options)),
      transforms_(*start_.snapshot, start_.camera.topics.leader().name) {
  const ImageTopics& topics = start_.camera.topics;
  RawStream& stream = start_.camera.stream;
  stream.fps = fps_of(*start_.snapshot, topics.leader());
  stream.has_plain_images = true;
  stream.has_poses = !request_.options.world.empty();
  widest_gap_s_ = 0.5 / *stream.fps;
  for (const std::string& topic : {topics.color ? topics.color->name : "",
                                   topics.depth ? topics.depth->name : "", request_.options.mask_topic}) {
    pictures_[topic];
  }
  pictures_.erase("");
  for (const auto& [frame, topic] : request_.options.gripper_frames) {
    is_closed_[topic] = topic.empty();
  }
}

void GraphCamera::tell(const std::string& subject, const std::string& text) const {
  const bool is_new = !stream().warnings->contains(subject);
  stream().warn(subject, text);
  if (is_new && request_.options.on_warning) {
    request_.options.on_warning(stream().warnings->at(subject));
  }
}

void GraphCamera::skip(const std::string& topic, std::string_view cause) {
  tell("skipped " + topic,
       fmt::format("{} message(s) on {} were skipped. Of the latest, {}.", ++skipped_[topic], topic, cause));
}

void GraphCamera::receive(const std::string& topic, const Message& message) {
  constexpr double most_lag_s = 2;  // Of a mask behind its picture.
  const std::string& type = inbox_.type_of(topic);
  if (const auto queue = pictures_.find(topic); queue != pictures_.end()) {
    // Some drivers set no stamps.
    const double stamp_s = MessageReader(message).header().time_s;
    queue->second.push_back({stamp_s > 0 ? stamp_s : message.time_s, message});
    std::erase_if(queue->second,
                  [&](const Picture& old) { return old.message.time_s < message.time_s - most_lag_s; });
  } else if (is_tf(type)) {
    transforms_.add(topic, message);
  } else if (is_closed_.contains(topic)) {
    if (type != "std_msgs/Bool") {
      reject(
          request_.name,
          fmt::format("{} is a {}. Name a topic of std_msgs/Bool that is true while the gripper is closed.",
                      topic, type));
    }
    is_closed_[topic] = MessageReader(message).read<std::uint8_t>() != 0;
  } else {
    static_cast<void>(read_camera_info(message, false));
    infos_[topic] = message;
  }
}

/// The newest pictures that belong together. Older ones are dropped.
std::optional<std::map<std::string, GraphCamera::Picture>> GraphCamera::take_set() {
  const std::deque<Picture>& leaders = pictures_.at(start_.camera.topics.leader().name);
  for (auto place = leaders.size(); place-- > 0;) {
    const auto gap_s = [&](const Picture& picture) {
      return std::abs(picture.stamp_s - leaders[place].stamp_s);
    };
    std::map<std::string, Picture> set;
    for (const auto& [topic, queue] : pictures_) {
      if (const auto best = std::ranges::min_element(queue, {}, gap_s);
          best != queue.end() && gap_s(*best) <= widest_gap_s_) {
        set[topic] = *best;
      }
    }
    if (set.size() == pictures_.size()) {
      for (auto& [topic, queue] : pictures_) {
        std::erase_if(queue, [last_s = set.at(topic).message.time_s](const Picture& old) {
          return old.message.time_s <= last_s;
        });
      }
      return set;
    }
  }
  return std::nullopt;
}

/// A picture of another size is drawn as the camera would have taken it at first.
cv::Mat GraphCamera::as_at_first(const cv::Mat& image, const ImageTopic& topic) {
  if (image.size() == topic.size || topic.is_cloud()) {
    return image;
  }
  const auto latest = std::make_shared<Snapshot>();
  for (const auto& [name, message] : infos_) {
    latest->add(name, "sensor_msgs/CameraInfo", message);
  }
  ImageTopic changed = topic;
  changed.size = image.size();
  const std::optional<CameraInfo> before = camera_info_of(*start_.snapshot, topic);
  const std::optional<CameraInfo> now = camera_info_of(*latest, changed);
  const int blend = topic.name == start_.camera.topics.depth.value_or(ImageTopic()).name ? cv::INTER_NEAREST
                                                                                         : cv::INTER_LINEAR;
  cv::Mat drawn;
  if (before && now && now->calibration.size == image.size()) {
    const Camera& from = now->calibration.camera;
    const Camera& to = before->calibration.camera;
    const cv::Matx23d map(to.fx / from.fx, 0, to.cx - from.cx * to.fx / from.fx, 0, to.fy / from.fy,
                          to.cy - from.cy * to.fy / from.fy);
    cv::warpAffine(image, drawn, map, topic.size, blend);
  } else if (have_one_shape(image.size(), topic.size)) {
    cv::resize(image, drawn, topic.size, 0, 0, blend);
  } else {
    throw Malformed(fmt::format("it is {} and no longer {}, with no camera_info for that",
                                size_text(image.size()), size_text(topic.size)));
  }
  tell("size " + topic.name + size_text(image.size()),
       fmt::format("{} has changed to {}. It is resampled to {}.", topic.name, size_text(image.size()),
                   size_text(topic.size)));
  return drawn;
}

/// Nothing if it is not known for that time.
std::optional<Eigen::Isometry3d> GraphCamera::tf(const std::string& from, const std::string& to,
                                                 const Picture& at) {
  const auto found =
      transforms_.between(without_slash(from), without_slash(to), at.stamp_s, at.message.time_s);
  if (!found && !has_started_) {
    reject(request_.name, fmt::format("has no tf from {} to {}. Publish one, or choose from the frames: {}.",
                                      from, to, fmt::join(transforms_.frames(), ", ")));
  }
  if (!found || !found->fault.empty()) {
    tell("tf " + from, fmt::format("the tf from {} to {} was missing or stale for some frames. Check that it "
                                   "is published, by the pictures' clock.",
                                   from, to));
    return std::nullopt;
  }
  return found->transform;
}

std::optional<LazyFrame> GraphCamera::frame_of(const std::map<std::string, Picture>& set) {
  const auto& [topics, raw, decode_color, decode_depth] = start_.camera;
  const RecordingOptions& options = request_.options;
  Frame frame;
  std::string topic;
  try {
    if (topics.depth) {
      frame = decode_depth(set.at(topic = topics.depth->name).message);
      frame.depth = as_at_first(frame.depth, *topics.depth);
    }
    if (topics.color) {
      frame.color =
          as_at_first(decode_color(set.at(topic = topics.color->name).message).color, *topics.color);
    }
    if (!(topic = options.mask_topic).empty()) {
      MessageReader reader(set.at(topic).message);
      cv::resize(read_mask_message(reader, inbox_.type_of(topic)), frame.mask, frame.size(), 0, 0,
                 cv::INTER_NEAREST);
    }
  } catch (const std::runtime_error& error) {
    skip(topic, error.what());
    return std::nullopt;
  }
  const Picture& leader = set.at(topics.leader().name);
  const std::string& own = topics.leader().header.frame;
  const std::optional<Eigen::Isometry3d> pose =
      options.world.empty() ? Eigen::Isometry3d::Identity() : tf(own, options.world, leader);
  for (int id = 0; const auto& [name, closing] : options.gripper_frames) {
    const std::optional<Eigen::Isometry3d> hand = tf(name, own, leader);
    if (is_closed_.at(closing)) {
      frame.grippers.push_back(hand ? Gripper{id, hand->translation(), Eigen::Quaterniond(hand->linear())}
                                    : Gripper{id, Eigen::Vector3d::Constant(NAN)});
    }
    ++id;
  }
  has_started_ = true;
  if (!pose) {
    return std::nullopt;
  }
  MessageReader stamp(leader.message);
  const std::uint64_t seconds = stamp.read<std::uint32_t>();
  return LazyFrame{.time_s = leader.stamp_s,
                   .decode = [frame] { return frame; },
                   .pose = [pose] { return *pose; },
                   .stamp_ns = seconds * 1'000'000'000 + stamp.read<std::uint32_t>()};
}

std::optional<LazyFrame> GraphCamera::next() {
  constexpr double longest_stall_s = 60;
  constexpr int most_told = 20;
  const auto is_wanted = [&](const std::string& topic, const Offer& offer) {
    return pictures_.contains(topic) || is_closed_.contains(topic) ||
           (offer.type == "sensor_msgs/CameraInfo" && !topic.starts_with("/limber/")) ||
           (is_tf(offer.type) && (stream().has_poses || !is_closed_.empty()));
  };
  const double start_s = steady_time_s();
  const double patience_s =
      std::clamp(6 * widest_gap_s_, camera_patience_ms / 1000.0, first_frame_patience_ms / 1000.0);
  const std::string subject = fmt::format("stall {}", std::min(stalls_, most_told));
  for (bool has_stalled = false; !is_interrupted_;) {
    inbox_.follow(is_wanted);
    for (const auto& [topic, messages] : inbox_.take()) {
      for (const Message& message : messages) {
        try {
          receive(topic, message);
        } catch (const Malformed& error) {
          skip(topic, error.what());
        }
      }
    }
    const auto set = take_set();
    const double waited_s = steady_time_s() - start_s;
    if (std::optional<LazyFrame> frame = set ? frame_of(*set) : std::nullopt) {
      if (has_stalled) {
        stream().warnings->erase(subject);
        tell(subject, fmt::format("the frames came back after {:.1f} s.", waited_s));
        ++stalls_;
      }
      return frame;
    }
    if (waited_s > patience_s && !has_stalled) {
      has_stalled = true;
      std::vector<std::string> silent;
      for (const auto& [topic, queue] : pictures_) {
        if (queue.empty() || queue.back().message.time_s < steady_time_s() - patience_s / 2) {
          silent.push_back(topic);
        }
      }
      tell(subject,
           silent.empty()
               ? "pictures come, but none that are whole and of one time. Check their stamps. limber waits."
               : fmt::format("nothing comes on {}. limber waits.", fmt::join(silent, " and ")));
    }
    if (has_stalled && waited_s > (has_started_ ? longest_stall_s : first_frame_patience_ms / 1000.0)) {
      throw std::runtime_error(
          fmt::format("{} Nothing came in {:.0f} s.", stream().warnings->at(subject), waited_s));
    }
  }
  return std::nullopt;
}

}  // namespace ros

RawStream open_ros2(const CameraRequest& request) {
  const auto camera = std::make_shared<ros::GraphCamera>(request);
  RawStream stream = camera->stream();
  stream.lazy_frames = [camera] { return camera->next(); };
  stream.interrupt = [camera] { camera->interrupt(); };
  return stream;
}

}  // namespace limber::recordings
