#include <fmt/ranges.h>

#include "vision/recordings/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/ros/realsense_bag.hpp"
#include "vision/recordings/ros/transforms.hpp"

namespace limber::ros {
namespace {

using Develop = std::function<Frame(const Message&)>;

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
    const bool by_stamp = has_sound_stamps();
    if (!options_.world.empty()) {
      follow_tf(by_stamp);
    }
    reel_.count = std::min(leader().topic.count, feeds_.depth.value_or(leader()).topic.count);
    if (!is_realsense_bag(*bag_)) {
      reel_.notes.push_back("topics:" + list_topics(*bag_));
    }
    const Shots color =
        feeds_.color ? shots_of("colour", *feeds_.color, from_color_pictures(), by_stamp) : nullptr;
    const Shots depth = feeds_.depth ? shots_of("depth", *feeds_.depth, develop_depth, by_stamp) : nullptr;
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

  /// A stamp tells when a picture was taken, which is better than when it was recorded. But some drivers set
  /// none, or always the same, or take each from another clock.
  [[nodiscard]] bool has_sound_stamps() const {
    constexpr double most_skew_s = 5;
    const auto lag_s = [](const Feed& feed) { return feed.first.time_s - feed.header.time_s; };
    for (const std::optional<Feed>& feed : {feeds_.color, feeds_.depth}) {
      if (feed) {
        const Messages messages = bag_->read(feed->name);
        messages();
        const std::optional<Message> second = messages();
        if ((second && MessageReader(*second).header().time_s == feed->header.time_s) ||
            std::abs(lag_s(*feed) - lag_s(leader())) > most_skew_s) {
          return false;
        }
      }
    }
    return true;
  }

  Shots shots_of(std::string_view role, const Feed& feed, const Develop& develop, bool by_stamp) {
    reel_.notes.insert(reel_.notes.begin(), fmt::format("{} topic: {}", role, feed.name));
    return [messages = bag_->read(feed.name), develop, by_stamp]() -> std::optional<Shot> {
      const std::optional<Message> message = messages();
      if (!message) {
        return std::nullopt;
      }
      return Shot{by_stamp ? MessageReader(*message).header().time_s : message->time_s,
                  [develop, message] { return develop(*message); }};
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
    const Cloud first = read_point_cloud(clouds.first, units_per_m);
    const bool wants_color = feeds_.color && (first.colors.empty() || !options_.color_topic.empty());
    std::optional<Calibration> calibration =
        wants_color ? calibration_of(*bag_, *feeds_.color) : std::nullopt;
    const std::optional<Eigen::Isometry3d> to_color = calibration ? depth_to_color() : std::nullopt;
    if (!to_color) {
      feeds_.color.reset();
      calibration =
          options_.camera.empty() ? std::nullopt : std::optional(read_camera(options_.camera).calibration);
    }
    const auto camera = std::make_shared<CloudCamera>(first, calibration, to_color);
    camera->describe_in(reel_);
    return [=](const Message& message) { return camera->picture_of(read_point_cloud(message, units_per_m)); };
  }

  [[nodiscard]] std::optional<Eigen::Isometry3d> depth_to_color() const {
    const Feed& color = feeds_.color.value();
    const Feed& depth = feeds_.depth.value();
    if (depth.header.frame == color.header.frame) {
      return Eigen::Isometry3d::Identity();
    }
    Transforms transforms(*bag_);
    transforms.advance_to(color.first.time_s);
    if (auto found = transforms.between(depth.header.frame, color.header.frame, color.header.time_s)) {
      return found;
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
    rig.color = calibration_of(*bag_, leader());
    if (!feeds_.color || !feeds_.depth) {
      return;
    }
    const std::optional<Calibration> of_depth = calibration_of(*bag_, *feeds_.depth);
    const std::optional<Eigen::Isometry3d> offset = depth_to_color();
    const bool has_one_centre = !offset || offset->isApprox(Eigen::Isometry3d::Identity());
    const auto view_of = [](const Calibration& each) {
      return std::tuple(each.size, each.camera.fx, each.camera.cx, each.camera.cy, each.lens.distorts());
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

  void follow_tf(bool by_stamp) {
    const auto transforms = std::make_shared<Transforms>(*bag_);
    const Feed& feed = leader();
    const double lag_s = by_stamp ? feed.first.time_s - feed.header.time_s : 0;
    reel_.pose = [transforms, lag_s, from = feed.header.frame, path = reel_.path,
                  to = options_.world.substr(options_.world.starts_with('/') ? 1 : 0)](std::size_t /*frame*/,
                                                                                       double time_s) {
      transforms->advance_to(time_s + lag_s);
      const std::optional<Eigen::Isometry3d> pose = transforms->between(from, to, time_s);
      if (!pose) {
        reject(path,
               fmt::format("has no tf from {} to {}. Record /tf and /tf_static, and give --world one of: {}.",
                           from, to, fmt::join(transforms->frames(), ", ")));
      }
      return *pose;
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
