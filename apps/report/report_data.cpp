#include "apps/report/report_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "shapes/io/base64.hpp"

namespace limber::apps {
namespace {

template <typename Value>
std::string base64(const std::vector<Value>& values) {
  return mesh_io::encode_base64(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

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

std::string jpeg_base64(cv::Mat picture) {
  constexpr double longest_side_px = 800;
  constexpr int quality = 70;
  const double scale = longest_side_px / std::max(picture.cols, picture.rows);
  if (scale < 1) {
    const cv::Size size(cvCeil(scale * picture.cols), cvCeil(scale * picture.rows));
    cv::resize(picture, picture, size, 0, 0, scale < 0.5 ? cv::INTER_AREA : cv::INTER_LINEAR);
  }
  std::vector<uchar> bytes;
  cv::imencode(".jpg", picture, bytes, {cv::IMWRITE_JPEG_QUALITY, quality});
  return base64(bytes);
}

/// The mask's border as an SVG path.
std::string outline_path(const cv::Mat& mask) {
  std::vector<std::vector<cv::Point>> borders;
  cv::findContours(mask, borders, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::string path;
  for (const std::vector<cv::Point>& border : borders) {
    std::vector<cv::Point> corners;
    cv::approxPolyDP(border, corners, 0.8, true);
    path += 'M';
    for (const cv::Point& corner : corners) {
      path += fmt::format("{} {} ", corner.x, corner.y);
    }
    path += 'Z';
  }
  return path;
}

/// x, y, z and 1 or 0 for seen or hidden.
void append_point(std::vector<float>& values, const Eigen::Vector3d& position, bool visible) {
  values.insert(values.end(), position.begin(), position.end());
  values.push_back(visible ? 1 : 0);
}

std::string topology_json(const SceneObject& object, const Result& result) {
  const auto name_json = [&](std::size_t i) { return fmt::format("\"{}\"", result.measures[i].name); };
  return fmt::format(R"({{"segments":"{}","triangles":"{}","isClosed":{},"radius":{},"measures":{}}})",
                     base64(result.mesh.segments), base64(result.mesh.triangles), object.is_closed,
                     json_number(result.mesh.radius_m), json_list(result.measures.size(), name_json));
}

std::string state_json(const SceneObject& object, const Result& result) {
  std::vector<float> vertices;
  for (Eigen::Index i = 0; i < result.mesh.vertices.cols(); ++i) {
    append_point(vertices, result.mesh.vertices.col(i), result.vertex_visible[i]);
  }
  std::vector<float> points;
  for (std::size_t i = 0; object.has_queries && i < result.points.size(); ++i) {
    append_point(points, result.points[i].position, result.points[i].visible);
  }
  return fmt::format(
      R"({{"status":"{}","confidence":{},"measures":{},"vertices":"{}","points":"{}","outline":"{}"}})",
      to_string(result.status), json_number(result.confidence),
      json_list(result.measures.size(), [&](std::size_t i) { return json_number(result.measures[i].value); }),
      base64(vertices), base64(points), outline_path(result.mask.whole()));
}

}  // namespace

std::string scene_json(const std::vector<SceneObject>& objects, const SceneFrame& first) {
  const Camera& camera = first.input.camera;
  const cv::Size size = first.results.front().mask.frame;
  return fmt::format(
      R"({{"width":{},"height":{},"camera":{{"fx":{},"fy":{},"cx":{},"cy":{}}},"objects":{}}})", size.width,
      size.height, camera.fx, camera.fy, camera.cx, camera.cy,
      json_list(objects.size(), [&](std::size_t i) { return topology_json(objects[i], first.results[i]); }));
}

std::string frame_json(const std::vector<SceneObject>& objects, const SceneFrame& frame,
                       const cv::Mat& picture) {
  return fmt::format(
      R"({{"index":{},"time":{:.6f},"trackMs":{},"picture":"{}","objects":{}}})", frame.index,
      frame.input.time_s, json_number(frame.track_ms), jpeg_base64(picture),
      json_list(objects.size(), [&](std::size_t i) { return state_json(objects[i], frame.results[i]); }));
}

}  // namespace limber::apps
