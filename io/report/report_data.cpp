#include "io/report/report_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/report/field_data.hpp"
#include "shapes/io/base64.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/polylines.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::io {
namespace {

template <typename ToJson>
std::string json_list(std::size_t count, ToJson item_json) {
  std::string list = "[";
  for (std::size_t i = 0; i < count; ++i) {
    list.append(i == 0 ? "" : ",").append(item_json(i));
  }
  return list + "]";
}

std::string json_number(double value) {
  return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
}

std::string jpeg_base64(cv::Mat image) {
  constexpr double longest_side_px = 800;
  constexpr int quality = 70;
  const double scale = longest_side_px / std::max(image.cols, image.rows);
  if (scale < 1) {
    const cv::Size size(cvCeil(scale * image.cols), cvCeil(scale * image.rows));
    cv::resize(image, image, size, 0, 0, scale < 0.5 ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  return mesh_io::encode_base64(recordings::encode_jpeg(image, quality));
}

/// A polyline as a part of an SVG path, without the corners that nobody would see.
std::string svg_path(cv::InputArray corners, bool is_closed, double tolerance_px) {
  cv::Mat kept;
  cv::approxPolyDP(corners, kept, tolerance_px, is_closed);
  std::string path = "M";
  for (const cv::Point2f& corner : cv::Mat_<cv::Point2f>(kept)) {
    path += fmt::format("{} {} ", std::round(10 * corner.x) / 10, std::round(10 * corner.y) / 10);
  }
  return is_closed ? path + 'Z' : path;
}

std::string border_path(const Mask& mask) {
  std::vector<std::vector<cv::Point>> borders;
  if (!mask.box.empty()) {
    cv::findContours(mask.pixels, borders, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE, mask.box.tl());
  }
  std::string path;
  for (const std::vector<cv::Point>& border : borders) {
    path += svg_path(border, true, 0.8);
  }
  return path;
}

/// The stretches of an outline, a curve or a patch in video that are seen, or those that are not.
std::string stretches_path(const Result& result, bool visible) {
  std::string path;
  std::vector<cv::Point2f> stretch;
  const auto end_stretch = [&] {
    path += stretch.empty() ? "" : svg_path(stretch, stretch.front() == stretch.back(), 0.25);
    stretch.clear();
  };
  const auto extend = [&](int vertex) {
    stretch.emplace_back(result.mesh.vertices(0, vertex), result.mesh.vertices(1, vertex));
  };
  for (const auto& [vertices, is_closed] : shapes::polylines_of(result.mesh)) {
    for (std::size_t i = 0; i + (is_closed ? 0 : 1) < vertices.size(); ++i) {
      const int from = vertices[i];
      const int to = vertices[(i + 1) % vertices.size()];
      if ((result.vertex_visible[from] && result.vertex_visible[to]) != visible) {
        end_stretch();
        continue;
      }
      if (stretch.empty()) {
        extend(from);
      }
      extend(to);
    }
    end_stretch();
  }
  for (const auto& [from, to] : result.mesh.triangles.empty()
                                    ? std::vector<Segment>()
                                    : shapes::links_of({{}, {}, result.mesh.triangles, {}})) {
    if ((result.vertex_visible[from] && result.vertex_visible[to]) == visible) {
      extend(from);
      extend(to);
      end_stretch();
    }
  }
  return path;
}

/// x, y, z and 1 or 0 for seen or hidden.
void append_point(std::vector<float>& values, const Eigen::Vector3d& position, bool visible) {
  values.insert(values.end(), position.begin(), position.end());
  values.push_back(visible ? 1 : 0);
}

std::string element_fields(const Mesh& mesh) {
  return fmt::format(R"("segments":"{}","triangles":"{}")", base64(mesh.segments), base64(mesh.triangles));
}

/// The page works in the camera's frame, so this `down` takes the place of the summary's.
std::string topology_json(const Scene& scene, const Result& result, const Eigen::Isometry3d& pose) {
  std::string down = "null";
  if (scene.down.contains(result.label)) {
    const Eigen::Vector3d seen = pose.linear().transpose() * scene.down.at(result.label);
    down = json_list(3, [&](std::size_t axis) { return json_number(seen(axis)); });
  }
  return fmt::format(R"({{{},"isClosed":{},"radius":{},"down":{}}})", element_fields(result.mesh),
                     scene.volumes.contains(result.label), json_number(result.mesh.radius_m), down);
}

/// With depth the vertices, and the elements unless they are the first frame's. In video, whole paths.
std::string model_fields(const Scene& scene, const Result& result) {
  if (scene.is_video) {
    const cv::Point centre = (result.mask.box.tl() + result.mask.box.br()) / 2;
    return fmt::format(R"("seen":"{}","hidden":"{}","centre":{})", stretches_path(result, true),
                       stretches_path(result, false),
                       result.mask.box.empty() ? "null" : fmt::format("[{},{}]", centre.x, centre.y));
  }
  std::vector<float> vertices;
  for (Eigen::Index i = 0; i < result.mesh.vertices.cols(); ++i) {
    append_point(vertices, result.mesh.vertices.col(i), result.vertex_visible[i]);
  }
  const auto first = scene.first_meshes.find(result.label);
  const bool is_as_first = first != scene.first_meshes.end() &&
                           result.mesh.segments == first->second.segments &&
                           result.mesh.triangles == first->second.triangles;
  return fmt::format(R"("vertices":"{}"{})", base64(vertices),
                     is_as_first ? "" : "," + element_fields(result.mesh));
}

std::string state_json(const Scene& scene, const Result& result, std::size_t objects) {
  std::vector<float> points;
  for (std::size_t i = 0; scene.shows_points() && i < result.points.size(); ++i) {
    append_point(points, result.points[i].position, result.points[i].visible);
  }
  return fmt::format(
      R"({{"label":{},"status":"{}","confidence":{},"measures":{},{},"points":"{}","outline":"{}"{}}})",
      result.label, to_string(result.status), json_number(result.confidence),
      json_list(result.measures.size(), [&](std::size_t i) { return json_number(result.measures[i].value); }),
      model_fields(scene, result), base64(points), border_path(result.mask),
      result.field ? field_member(*result.field, objects) : "");
}

}  // namespace

std::string scene_json(const Scene& scene, const SceneFrame& first) {
  const Camera& camera = first.input.camera;
  const Result& any = first.results.front();
  return fmt::format(
      R"({{"width":{},"height":{},"isVideo":{},"camera":{{"fx":{},"fy":{},"cx":{},"cy":{}}},"measures":{},"meshes":{}{}}})",
      any.mask.frame.width, any.mask.frame.height, scene.is_video, camera.fx, camera.fy, camera.cx, camera.cy,
      json_list(any.measures.size(),
                [&](std::size_t i) { return fmt::format("\"{}\"", any.measures[i].name); }),
      json_list(scene.is_video ? 0 : first.results.size(),
                [&](std::size_t i) { return topology_json(scene, first.results[i], first.input.pose); }),
      any.field ? field_scene_members(scene) : "");
}

std::string frame_json(const Scene& scene, const SceneFrame& frame, const cv::Mat& image) {
  const std::vector<Result> results = frame.results_in_camera();
  return fmt::format(
      R"({{"index":{},"time":{:.6f},"trackMs":{},"picture":"{}","objects":{}{}}})", frame.input.index,
      frame.input.time_s, json_number(frame.track_ms), jpeg_base64(image),
      json_list(results.size(), [&](std::size_t i) { return state_json(scene, results[i], results.size()); }),
      !results.empty() && results.front().field ? line_members(scene, results) : "");
}

}  // namespace limber::io
