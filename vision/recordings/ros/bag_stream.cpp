#include <fmt/ranges.h>

#include "core/numbers.hpp"
#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/ros/realsense_bag.hpp"
#include "vision/recordings/ros/transforms.hpp"
#include "vision/recordings/stamp_clock.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

using Decode = std::function<Frame(const Message&)>;
using PoseAt = std::function<Eigen::Isometry3d(double stamp_s, double recorded_s)>;

/// The steps of the first few stamps, and of the times at which they were recorded.
std::vector<std::pair<double, double>> first_steps_s(Bag& bag, const ImageTopic& topic) {
  constexpr std::size_t most_steps = 5;
  std::vector<std::pair<double, double>> steps_s;
  const Messages messages = bag.read(topic.name);
  std::optional<Message> before = messages();
  try {
    for (std::optional<Message> next; steps_s.size() < most_steps && (next = messages()); before = next) {
      steps_s.emplace_back(MessageReader(*next).header().time_s - MessageReader(*before).header().time_s,
                           next->time_s - before->time_s);
    }
  } catch (const Malformed&) {
    // It is reported when the reading gets there.
  }
  return steps_s;
}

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
      : options_(options),
        bag_(open_bag(path)),
        topics_(choose_topics(*bag_, path, options)),
        stream_{path, bag_->format()} {}

  RawStream build() {
    if (!topics_.trouble.empty()) {
      stream_.warn("topics", topics_.trouble + ", and is left out.");
    }
    Decode decode_depth;
    double counts_per_m = 1000;
    if (topics_.depth && topics_.depth->is_cloud()) {
      decode_depth = from_clouds();
    } else if (is_realsense_bag(*bag_)) {
      stream_.format = "RealSense " + stream_.format;
      stream_.rig = realsense_rig(*bag_, topics_);
      counts_per_m = topics_.depth ? realsense_counts_per_m(*bag_, *topics_.depth) : counts_per_m;
    } else {
      calibrate();
    }
    if (topics_.depth && !decode_depth) {
      decode_depth = from_images(*topics_.depth, &Frame::depth, counts_per_m);
    }
    if (!options_.camera.empty() && !stream_.has_read_camera) {
      take_camera_file();
    }
    const TopicClock clock(*bag_, topics_);
    stream_.time_source = clock.is_by_stamp ? time_sources::stamps : time_sources::recorder;
    stream_.has_poses = !options_.world.empty();
    stream_.count =
        std::min(topics_.leader().topic.count, topics_.depth.value_or(topics_.leader()).topic.count);
    if (!is_realsense_bag(*bag_)) {
      stream_.notes.push_back("topics:" + list_topics(*bag_));
    }
    const LazyFrames color = topics_.color
                                 ? lazy_frames_of("colour", *topics_.color,
                                                  from_images(*topics_.color, &Frame::color, 1000), clock)
                                 : nullptr;
    const LazyFrames depth =
        topics_.depth ? lazy_frames_of("depth", *topics_.depth, decode_depth, clock) : nullptr;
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
  void take_camera_file() {
    stream_.is_rectified = topics_.leader().is_rectified();
    read_camera(options_.camera, topics_.leader().name).calibrate(stream_);
  }

  LazyFrames lazy_frames_of(std::string_view role, const ImageTopic& topic, const Decode& decode,
                            TopicClock clock) {
    stream_.notes.insert(stream_.notes.begin(), fmt::format("{} topic: {}", role, topic.name));
    const PoseAt pose = stream_.has_poses && topic.name == topics_.leader().name ? poses_by_tf() : nullptr;
    return [messages = bag_->read(topic.name), decode, clock, pose,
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
          LazyFrame lazy_frame{time_s.value_or(stamp_s), [decode, message] { return decode(*message); }};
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

  [[nodiscard]] Decode from_images(const ImageTopic& topic, cv::Mat Frame::*image,
                                   double counts_per_m) const {
    return [=, type = topic.topic.type, pixel_type = topic.pixel_type,
            path = stream_.path](const Message& message) {
      MessageReader reader(message);
      Frame frame;
      frame.*image = read_image_message(reader, type, path);
      frame.depth_counts_per_m = counts_per_m;
      if ((frame.*image).type() != pixel_type) {
        throw Malformed("its encoding is unlike that of the first frame");
      }
      return frame;
    };
  }

  /// A cloud without colours of its own is drawn into the colour camera's view, if that is known.
  Decode from_clouds() {
    const ImageTopic& clouds = topics_.depth.value();
    const double units_per_m = options_.depth_counts_per_m.value_or(1);
    const Cloud first = first_with_points([messages = bag_->read(clouds.name), units_per_m] {
      const std::optional<Message> message = messages();
      return message ? std::optional(read_point_cloud(*message, units_per_m)) : std::nullopt;
    });
    const bool wants_color = topics_.color && (first.colors.empty() || !options_.color_topic.empty());
    const std::optional<CameraInfo> info = wants_color ? camera_info_of(*bag_, *topics_.color) : std::nullopt;
    const std::optional<Eigen::Isometry3d> to_color =
        wants_color && (info || !options_.camera.empty()) ? depth_to_color() : std::nullopt;
    if (!to_color) {
      topics_.color.reset();
    } else if (info) {
      stream_.rig.color = info->calibration;
    }
    if (!options_.camera.empty()) {
      take_camera_file();
    }
    const auto camera = std::make_shared<CloudCamera>(first, stream_.rig.color, to_color);
    camera->describe_in(stream_);
    return [=](const Message& message) { return camera->frame_of(read_point_cloud(message, units_per_m)); };
  }

  [[nodiscard]] std::optional<Eigen::Isometry3d> depth_to_color() const {
    const ImageTopic& color = topics_.color.value();
    const ImageTopic& depth = topics_.depth.value();
    if (depth.header.frame == color.header.frame) {
      return Eigen::Isometry3d::Identity();
    }
    if (const auto found =
            Transforms(*bag_, color.name)
                .between(depth.header.frame, color.header.frame, color.header.time_s, color.first.time_s)) {
      return found->transform;
    }
    const std::string extrinsics =
        depth.name.substr(0, depth.name.rfind("/depth/")) + "/extrinsics/depth_to_color";
    if (const auto message = bag_->topics().contains(extrinsics) ? bag_->read(extrinsics)() : std::nullopt) {
      MessageReader reader(*message);
      if (!message->is_cdr) {
        reader.header();
      }
      const std::vector<double> rotation = reader.numbers(9);
      return column_major_transform(rotation, reader.numbers(3));
    }
    return std::nullopt;
  }

  void calibrate() {
    Rig& rig = stream_.rig;
    const std::optional<CameraInfo> own = camera_info_of(*bag_, topics_.leader());
    rig.color = own ? std::optional(own->calibration) : std::nullopt;
    if (!topics_.color || !topics_.depth) {
      return;
    }
    const std::optional<CameraInfo> other = camera_info_of(*bag_, *topics_.depth);
    const std::optional<Calibration> of_depth = other ? std::optional(other->calibration) : std::nullopt;
    const bool is_pair = own && other && topics_.color->header.frame == topics_.depth->header.frame;
    const std::optional<Eigen::Isometry3d> offset =
        is_pair ? own->from_pair * other->from_pair.inverse() : depth_to_color();
    const bool has_one_centre = !offset || offset->isApprox(Eigen::Isometry3d::Identity(), 1e-6);
    const auto view_of = [](const Calibration& each) {
      return std::tuple(each.size, each.camera.fx, each.camera.fy, each.camera.cx, each.camera.cy,
                        each.lens.distorts());
    };
    if (rig.color && of_depth && (!has_one_centre || view_of(*rig.color) != view_of(*of_depth))) {
      rig.depth = of_depth;
      rig.depth_to_color = offset.value_or(Eigen::Isometry3d::Identity());
    } else if (!rig.color && of_depth && have_one_shape(of_depth->size, topics_.color->size)) {
      rig.color = of_depth->scaled_to(topics_.color->size);
    }
    const bool is_named_aligned = contains_any(topics_.depth->name, {"aligned", "registered"});
    if (!is_named_aligned && (!offset || (!has_one_centre && !rig.depth))) {
      stream_.warn("alignment",
                   "does not say how the depth camera lies to the colour camera, so the two may not line "
                   "up. Record /tf_static and both camera_info topics too.");
    }
  }

  [[nodiscard]] PoseAt poses_by_tf() const {
    return [transforms = std::make_shared<Transforms>(*bag_, topics_.leader().name),
            from = topics_.leader().header.frame, path = stream_.path, warnings = stream_.warnings,
            to = options_.world.substr(options_.world.starts_with('/') ? 1 : 0)](double stamp_s,
                                                                                 double recorded_s) {
      const std::optional<Transforms::Found> found = transforms->between(from, to, stamp_s, recorded_s);
      if (!found) {
        reject(path,
               fmt::format("has no tf from {} to {}. Record /tf and /tf_static, and give --world one of: {}.",
                           from, to, fmt::join(transforms->frames(), ", ")));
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
  ImageTopics topics_;
  RawStream stream_;
};

}  // namespace
}  // namespace limber::recordings::ros

namespace limber::recordings {

RawStream open_ros(const std::filesystem::path& path, const RecordingOptions& options) {
  return ros::BagStream(path, options).build();
}

}  // namespace limber::recordings
