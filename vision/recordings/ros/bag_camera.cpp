#include "vision/recordings/ros/bag_camera.hpp"

#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"
#include "vision/recordings/ros/realsense_bag.hpp"
#include "vision/recordings/ros/transforms.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

class CameraFinder {
 public:
  CameraFinder(Bag& bag, const std::filesystem::path& path, const RecordingOptions& options)
      : options_(options),
        bag_(&bag),
        topics_(choose_topics(bag, path, options)),
        stream_{path, bag.format()} {}

  BagCamera find() {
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
    return {topics_, stream_, topics_.color ? from_images(*topics_.color, &Frame::color, 1000) : nullptr,
            decode_depth};
  }

 private:
  void take_camera_file() {
    stream_.is_rectified = topics_.leader().is_rectified();
    read_camera(options_.camera, topics_.leader().name).calibrate(stream_);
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

  const RecordingOptions& options_;
  Bag* bag_;
  ImageTopics topics_;
  RawStream stream_;
};

}  // namespace

BagCamera camera_in(Bag& bag, const std::filesystem::path& path, const RecordingOptions& options) {
  return CameraFinder(bag, path, options).find();
}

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

}  // namespace limber::recordings::ros
