#include "io/results/result_messages.hpp"

#include <fmt/core.h>

#include "io/overlay/overlay.hpp"
#include "vision/recordings/clouds/cloud.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::io {
namespace {

using recordings::ros::MessageWriter;

constexpr std::string_view camera_frame = "limber_camera";
constexpr std::string_view own_world_frame = "limber_world";
constexpr std::string_view upright_frame = "limber_upright";

/// When and where the results of one frame are. Video is shown as an image 1 m before a camera, with pixels
/// of 1 mm.
struct BagFrame {
  std::uint64_t time_ns = 0;
  std::string_view world;
  bool is_video = false;
  Camera camera;
  Eigen::Isometry3d pose;

  [[nodiscard]] Eigen::Vector3d in_metres(const Eigen::Vector3d& position) const {
    return is_video ? camera.back_project(position.head<2>(), 1) : position;
  }
  [[nodiscard]] double in_metres(double length) const { return is_video ? length / camera.fx : length; }
};

BagFrame bag_frame_of(const Scene& scene, const Frame& input, std::string_view world) {
  constexpr double video_px_per_m = 1000;
  const double date_s =
      scene.date_s < std::numeric_limits<std::int32_t>::max() ? scene.date_s : 0;  // As ROS counts.
  // Apart, since their sum has no digits left for nanoseconds.
  const std::int64_t time_ns = 1000 * std::llround(1e6 * date_s) + std::llround(1e9 * input.time_s);
  const Camera nominal{video_px_per_m, video_px_per_m, (input.size().width - 1) / 2.0,
                       (input.size().height - 1) / 2.0};
  return {input.stamp_ns.value_or(0) > 0 ? *input.stamp_ns
                                         : static_cast<std::uint64_t>(std::max<std::int64_t>(time_ns, 0)),
          world, scene.is_video, scene.is_video ? nominal : input.camera,
          scene.is_video ? Eigen::Isometry3d::Identity() : input.pose};
}

/// Viewers take z for up. Without gravity, the bottom of the first image is down.
Eigen::Isometry3d upright_of(const Scene& scene, const BagFrame& first) {
  const Eigen::Vector3d down =
      scene.down.empty() ? Eigen::Vector3d(first.pose.linear().col(1)) : scene.down.begin()->second;
  const Eigen::Vector3d across = down.cross(Eigen::Vector3d::UnitZ());
  const Eigen::Vector3d axis =
      across.isZero() ? Eigen::Vector3d(1, 0, 0) : Eigen::Vector3d(-across.normalized());
  return Eigen::Isometry3d(Eigen::AngleAxisd(std::atan2(across.norm(), -down.z()), axis));
}

MessageWriter tf_message(const BagFrame& at, const std::optional<Eigen::Isometry3d>& upright) {
  MessageWriter message("tf2_msgs/TFMessage");
  message.count(upright ? 2 : 1).header(at.time_ns, at.world).text(camera_frame).transform(at.pose);
  if (upright) {
    message.header(at.time_ns, upright_frame).text(at.world).transform(*upright);
  }
  return message;
}

struct Marker {
  enum Type : std::int32_t { line_list = 5, sphere_list = 7, triangle_list = 11 };
  enum Action : std::int32_t { add = 0, delete_all = 3 };

  std::string_view space{};
  std::int32_t id = 0;
  Type type = line_list;
  double scale = 1;
  std::vector<std::pair<Eigen::Vector3d, bool>> points{};  ///< Each with whether it is seen.
  Action action = add;
};

void write_color(MessageWriter& message, bool visible) {
  const cv::Vec4f bgr = overlay_color(visible) / 255;
  message.write(bgr[2], bgr[1], bgr[0], 1.F);
}

void write_marker(MessageWriter& message, const BagFrame& at, const Marker& marker) {
  message.header(at.time_ns, at.world).text(marker.space).write(marker.id, marker.type, marker.action);
  // RViz warns of a line that has more than a width.
  const double depth = marker.type == Marker::line_list ? 0 : marker.scale;
  message.transform(Eigen::Isometry3d::Identity()).vector({marker.scale, depth, depth});
  write_color(message, true);
  message.write(std::int32_t{0}, std::uint32_t{0}, false);  // It lasts, and stays where it was put.
  message.count(marker.points.size());
  for (const auto& [position, visible] : marker.points) {
    message.vector(at.in_metres(position));
  }
  message.count(marker.points.size());
  for (const auto& [position, visible] : marker.points) {
    write_color(message, visible);
  }
  message.text("").header(0, "").text("").bytes("").count(0);  // No texture,
  message.text("");                                            // no text,
  message.text("").text("").bytes("").write(false);            // and no mesh from a file.
}

template <typename Element>
Marker with_corners(Marker marker, const std::vector<Element>& elements, const Result& result) {
  for (const Element& element : elements) {
    for (const int vertex : element) {
      marker.points.emplace_back(result.mesh.vertices.col(vertex), result.vertex_visible[vertex]);
    }
  }
  return marker;
}

MessageWriter shape_message(const BagFrame& at, const Scene& scene, const std::vector<Result>& results) {
  constexpr double thinnest_m = 0.002;
  constexpr double point_size_m = 0.006;
  std::vector<Marker> markers;
  for (const Result& result : results) {
    const double width_m = std::max(2 * at.in_metres(result.mesh.radius_m), thinnest_m);
    markers.push_back(
        with_corners({"line", result.label, Marker::line_list, width_m}, result.mesh.segments, result));
    markers.push_back(
        with_corners({"surface", result.label, Marker::triangle_list}, result.mesh.triangles, result));
    markers.push_back({"points", result.label, Marker::sphere_list, point_size_m});
    for (std::size_t index = 0; scene.shows_points() && index < result.points.size(); ++index) {
      markers.back().points.emplace_back(result.points[index].position, result.points[index].visible);
    }
  }
  std::erase_if(markers, [](const Marker& marker) { return marker.points.empty(); });
  // Otherwise an object that has divided would stay on the screen.
  markers.insert(markers.begin(), {.action = Marker::delete_all});

  MessageWriter message("visualization_msgs/MarkerArray");
  message.count(markers.size());
  for (const Marker& marker : markers) {
    write_marker(message, at, marker);
  }
  return message;
}

MessageWriter points_message(const BagFrame& at, const Scene& scene, const std::vector<Result>& results,
                             PointNumbers& numbers) {
  using Type = recordings::PackedCloud::FieldType;
  constexpr std::uint32_t field_bytes = 4;
  constexpr std::array<std::pair<std::string_view, Type>, 14> fields{{{"x", Type::float32},
                                                                      {"y", Type::float32},
                                                                      {"z", Type::float32},
                                                                      {"u", Type::float32},
                                                                      {"v", Type::float32},
                                                                      {"id", Type::uint32},
                                                                      {"object", Type::uint32},
                                                                      {"visible", Type::uint32},
                                                                      {"c_xx", Type::float32},
                                                                      {"c_yy", Type::float32},
                                                                      {"c_zz", Type::float32},
                                                                      {"c_xy", Type::float32},
                                                                      {"c_xz", Type::float32},
                                                                      {"c_yz", Type::float32}}};
  constexpr std::size_t point_bytes = field_bytes * fields.size();
  recordings::ByteWriter data;
  for (const Result& result : results) {
    for (const TrackedPoint& point : result.points) {
      const Eigen::Vector3f place = at.in_metres(point.position).cast<float>();
      const Eigen::Vector2f pixel = point.pixel.cast<float>();
      data.write(place.x(), place.y(), place.z(), pixel.x(), pixel.y(),
                 static_cast<std::uint32_t>(numbers.of(point, result.label, scene)),
                 static_cast<std::uint32_t>(result.label), static_cast<std::uint32_t>(point.visible));
      const Eigen::Matrix3f c = (at.in_metres(1.0) * at.in_metres(1.0) * point.covariance).cast<float>();
      data.write(c(0, 0), c(1, 1), c(2, 2), c(0, 1), c(0, 2), c(1, 2));
    }
  }
  MessageWriter message("sensor_msgs/PointCloud2");
  message.header(at.time_ns, at.world).count(1).count(data.bytes().size() / point_bytes).count(fields.size());
  for (std::size_t index = 0; index < fields.size(); ++index) {
    message.text(fields.at(index).first).count(index * field_bytes).write(fields.at(index).second).count(1);
  }
  constexpr bool is_big_endian = false;
  constexpr bool is_dense = true;
  message.write(is_big_endian)
      .count(point_bytes)
      .count(data.bytes().size())
      .bytes(data.bytes())
      .write(is_dense);
  return message;
}

MessageWriter status_message(const BagFrame& at, const SceneFrame& frame, std::string_view time_source) {
  enum Level : std::uint8_t { ok, warn, error };
  MessageWriter message("diagnostic_msgs/DiagnosticArray");
  message.header(at.time_ns, "").count(frame.results.size());
  for (const Result& result : frame.results) {
    std::vector<Measure> values{
        {"frame", static_cast<double>(frame.input.index)},
        {"object", static_cast<double>(result.label)},
        {"parent", static_cast<double>(result.parent)},
        {"confidence", result.confidence},
        {"is_rate_assumed", time_source == recordings::time_sources::assumed ? 1.0 : 0.0}};
    values.insert(values.end(), result.measures.begin(), result.measures.end());
    message.write(result.status == Status::tracked ? ok : result.status == Status::occluded ? warn : error);
    message.text(fmt::format("object {}", result.label)).text(to_string(result.status)).text("limber");
    message.count(values.size());
    for (const auto& [name, value] : values) {
      message.text(name).text(fmt::format("{:.9g}", value));
    }
  }
  return message;
}

MessageWriter image_message(const BagFrame& at, const cv::Mat& image) {
  MessageWriter message("sensor_msgs/CompressedImage");
  message.header(at.time_ns, camera_frame)
      .text("bgr8; jpeg compressed bgr8")
      .bytes(recordings::encode_jpeg(image, 90));
  return message;
}

MessageWriter camera_message(const BagFrame& at, cv::Size size) {
  const auto [fx, fy, cx, cy] = at.camera;
  MessageWriter message("sensor_msgs/CameraInfo");
  message.header(at.time_ns, camera_frame).count(size.height).count(size.width);
  message.text("plumb_bob").count(5).write(0., 0., 0., 0., 0.);
  message.write(fx, 0., cx, 0., fy, cy, 0., 0., 1.);
  message.write(1., 0., 0., 0., 1., 0., 0., 0., 1.);
  message.write(fx, 0., cx, 0., 0., fy, cy, 0., 0., 0., 1., 0.);
  message.write(0U, 0U, 0U, 0U, 0U, 0U, false);  // No binning, and the whole image.
  return message;
}

}  // namespace

ResultMessages::ResultMessages(std::string world) : world_(std::move(world)) {
  world_.erase(0, world_.starts_with('/') ? 1 : 0);  // tf2 refuses it.
}

void ResultMessages::send(const Scene& scene, const SceneFrame& frame, const Sink& sink) {
  const BagFrame at = bag_frame_of(scene, frame.input, world_.empty() ? own_world_frame : world_);
  if (world_.empty() && !upright_) {  // A robot's own frame has its place in the tree already.
    upright_ = upright_of(scene, at);
  }
  sink("/tf", "tf2_msgs/TFMessage", at.time_ns, [&] { return tf_message(at, upright_); });
  sink("/limber/points", "sensor_msgs/PointCloud2", at.time_ns,
       [&] { return points_message(at, scene, frame.results, numbers_); });
  sink("/limber/status", "diagnostic_msgs/DiagnosticArray", at.time_ns,
       [&] { return status_message(at, frame, scene.time_source); });
  sink("/limber/shape", "visualization_msgs/MarkerArray", at.time_ns,
       [&] { return shape_message(at, scene, frame.results); });
  sink("/limber/overlay/camera_info", "sensor_msgs/CameraInfo", at.time_ns,
       [&] { return camera_message(at, frame.input.size()); });
  sink("/limber/overlay/image/compressed", "sensor_msgs/CompressedImage", at.time_ns, [&] {
    const cv::Mat image = background_.draw(frame.input, frame.results);
    draw_overlay(image, scene, frame);
    return image_message(at, image);
  });
}

}  // namespace limber::io
