#include <fmt/ranges.h>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/ros/feed_times.hpp"
#include "vision/recordings/ros/realsense_bag.hpp"
#include "vision/recordings/ros/transforms.hpp"

namespace limber::ros {
namespace {

using Develop = std::function<Frame(const Message&)>;
using PoseAt = std::function<Eigen::Isometry3d(double stamp_s, double recorded_s)>;

/// Builds the reel of a bag.
class BagReel {
 public:
  BagReel(const std::filesystem::path& path, const RecordingOptions& options)
      : options_(options),
        bag_(open_bag(path)),
        feeds_(choose_feeds(*bag_, path, options)),
        reel_{path, bag_->format()} {}

  Reel build() {
    if (!feeds_.trouble.empty()) {
      reel_.warn("topics", feeds_.trouble + ", and is left out.");
    }
    Develop develop_depth;
    if (feeds_.depth && feeds_.depth->is_cloud()) {
      develop_depth = from_clouds();
    } else if (is_realsense_bag(*bag_)) {
      reel_.format = "RealSense " + reel_.format;
      reel_.rig = realsense_rig(*bag_, feeds_);
      develop_depth =
          feeds_.depth ? from_depth_pictures(realsense_counts_per_m(*bag_, *feeds_.depth)) : nullptr;
    } else {
      calibrate();
      develop_depth = feeds_.depth ? from_depth_pictures(1000) : nullptr;
    }
    if (!options_.camera.empty() && !reel_.has_read_camera) {
      take_camera_file();
    }
    const FeedClock clock(*bag_, feeds_);
    reel_.time_source = clock.is_by_stamp ? time_sources::stamps : time_sources::recorder;
    reel_.has_poses = !options_.world.empty();
    reel_.count = std::min(leader().topic.count, feeds_.depth.value_or(leader()).topic.count);
    if (!is_realsense_bag(*bag_)) {
      reel_.notes.push_back("topics:" + list_topics(*bag_));
    }
    const Shots color =
        feeds_.color ? shots_of("colour", *feeds_.color, from_color_pictures(), clock) : nullptr;
    const Shots depth = feeds_.depth ? shots_of("depth", *feeds_.depth, develop_depth, clock) : nullptr;
    const auto note_cut = [bag = bag_, path = reel_.path, warnings = reel_.warnings] {
      if (bag->is_cut_off()) {
        warn_of_cut(*warnings, path);
      }
    };
    reel_.shots = [note_cut, shots = paired(color, depth, reel_)] {
      std::optional<Shot> shot = shots();
      note_cut();
      return shot;
    };
    return reel_;
  }

 private:
  /// The feed in whose camera the frames are.
  [[nodiscard]] const Feed& leader() const { return feeds_.color ? *feeds_.color : feeds_.depth.value(); }

  void take_camera_file() {
    reel_.is_rectified = leader().is_rectified();
    read_camera(options_.camera, leader().name).calibrate(reel_);
  }

  Shots shots_of(std::string_view role, const Feed& feed, const Develop& develop, FeedClock clock) {
    reel_.notes.insert(reel_.notes.begin(), fmt::format("{} topic: {}", role, feed.name));
    const PoseAt pose = reel_.has_poses && feed.name == leader().name ? poses_by_tf() : nullptr;
    return [messages = bag_->read(feed.name), develop, clock, pose,
            reel = Reel{.path = reel_.path, .format = {}, .warnings = reel_.warnings},
            keeps_all = options_.fps && !(feeds_.color && feeds_.depth),
            repeats = 0]() mutable -> std::optional<Shot> {
      while (const std::optional<Message> message = messages()) {
        const double stamp_s = clock.stamp_s(*message);
        const std::optional<double> time_s = clock.steady.time_s(stamp_s, message->time_s);
        if (clock.steady.has_jumped()) {
          reel.warn(
              "clock",
              "the clock of its stamps jumps. Across the jump, times go by when the frames were recorded.");
        }
        if (time_s || keeps_all) {
          Shot shot{time_s.value_or(stamp_s), [develop, message] { return develop(*message); }};
          if (pose) {
            shot.pose = [pose, stamp_s, recorded_s = message->time_s] { return pose(stamp_s, recorded_s); };
          }
          return shot;
        }
        reel.warn("repeats",
                  fmt::format("{} picture(s) are stamped no later than the one before, and were left out.",
                              ++repeats));
      }
      return std::nullopt;
    };
  }

  [[nodiscard]] Develop from_pictures(const Feed& feed, cv::Mat Frame::*image, double counts_per_m) const {
    return
        [=, type = feed.topic.type, pixel_type = feed.pixel_type, path = reel_.path](const Message& message) {
          MessageReader reader(message);
          Frame frame;
          frame.*image = read_picture(reader, type, path);
          frame.depth_counts_per_m = counts_per_m;
          if ((frame.*image).type() != pixel_type) {
            throw Malformed("its encoding is unlike that of the first frame");
          }
          return frame;
        };
  }

  [[nodiscard]] Develop from_color_pictures() const {
    return from_pictures(feeds_.color.value(), &Frame::color, 1000);
  }

  [[nodiscard]] Develop from_depth_pictures(double counts_per_m) const {
    return from_pictures(feeds_.depth.value(), &Frame::depth, counts_per_m);
  }

  /// A cloud without colours of its own is drawn into the colour camera's view, if that is known.
  Develop from_clouds() {
    const Feed& clouds = feeds_.depth.value();
    const double units_per_m = options_.depth_counts_per_m.value_or(1);
    const Cloud first = first_with_points([messages = bag_->read(clouds.name), units_per_m] {
      const std::optional<Message> message = messages();
      return message ? std::optional(read_point_cloud(*message, units_per_m)) : std::nullopt;
    });
    const bool wants_color = feeds_.color && (first.colors.empty() || !options_.color_topic.empty());
    const std::optional<CameraInfo> info = wants_color ? camera_info_of(*bag_, *feeds_.color) : std::nullopt;
    const std::optional<Eigen::Isometry3d> to_color =
        wants_color && (info || !options_.camera.empty()) ? depth_to_color() : std::nullopt;
    if (!to_color) {
      feeds_.color.reset();
    } else if (info) {
      reel_.rig.color = info->calibration;
    }
    if (!options_.camera.empty()) {
      take_camera_file();
    }
    const auto camera = std::make_shared<CloudCamera>(first, reel_.rig.color, to_color);
    camera->describe_in(reel_);
    return [=](const Message& message) { return camera->picture_of(read_point_cloud(message, units_per_m)); };
  }

  [[nodiscard]] std::optional<Eigen::Isometry3d> depth_to_color() const {
    const Feed& color = feeds_.color.value();
    const Feed& depth = feeds_.depth.value();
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
    Rig& rig = reel_.rig;
    const std::optional<CameraInfo> own = camera_info_of(*bag_, leader());
    rig.color = own ? std::optional(own->calibration) : std::nullopt;
    if (!feeds_.color || !feeds_.depth) {
      return;
    }
    const std::optional<CameraInfo> other = camera_info_of(*bag_, *feeds_.depth);
    const std::optional<Calibration> of_depth = other ? std::optional(other->calibration) : std::nullopt;
    const bool is_pair = own && other && feeds_.color->header.frame == feeds_.depth->header.frame;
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
    } else if (!rig.color && of_depth && have_one_shape(of_depth->size, feeds_.color->size)) {
      rig.color = of_depth->scaled_to(feeds_.color->size);
    }
    const bool is_named_aligned = feeds_.depth->name.find("aligned") != std::string::npos ||
                                  feeds_.depth->name.find("registered") != std::string::npos;
    if (!is_named_aligned && (!offset || (!has_one_centre && !rig.depth))) {
      reel_.warn("alignment",
                 "does not say how the depth camera lies to the colour camera, so the two may not line "
                 "up. Record /tf_static and both camera_info topics too.");
    }
  }

  [[nodiscard]] PoseAt poses_by_tf() const {
    return [transforms = std::make_shared<Transforms>(*bag_, leader().name), from = leader().header.frame,
            path = reel_.path, warnings = reel_.warnings,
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
  Feeds feeds_;
  Reel reel_;
};

}  // namespace
}  // namespace limber::ros

namespace limber {

Reel open_ros(const std::filesystem::path& path, const RecordingOptions& options) {
  return ros::BagReel(path, options).build();
}

}  // namespace limber
