#include "apps/report/report_data.hpp"

#include <fmt/format.h>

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

template <typename Item, typename ToJson>
std::string json_list(const std::vector<Item>& items, ToJson to_json) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), to_json);
  return fmt::format("[{}]", fmt::join(texts, ","));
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

std::string topology_json(const Result& result) {
  const Mesh& mesh = result.mesh;
  return fmt::format(
      R"({{"segments":"{}","triangles":"{}","isSolid":{},"radius":{},"measures":{}}})", base64(mesh.segments),
      base64(mesh.triangles), !mesh.tetrahedra.empty(), json_number(mesh.radius_m),
      json_list(result.measures, [](const Measure& measure) { return fmt::format("\"{}\"", measure.name); }));
}

std::string state_json(const Result& result, bool with_points) {
  std::vector<float> vertices;
  for (Eigen::Index i = 0; i < result.mesh.vertices.cols(); ++i) {
    append_point(vertices, result.mesh.vertices.col(i), result.vertex_visible[i]);
  }
  std::vector<float> points;
  for (std::size_t i = 0; with_points && i < result.points.size(); ++i) {
    append_point(points, result.points[i].position, result.points[i].visible);
  }
  return fmt::format(
      R"({{"status":"{}","confidence":{},"measures":{},"vertices":"{}","points":"{}","outline":"{}"}})",
      to_string(result.status), json_number(result.confidence),
      json_list(result.measures, [](const Measure& measure) { return json_number(measure.value); }),
      base64(vertices), base64(points), outline_path(result.mask));
}

}  // namespace

std::string scene_json(const SceneFrame& first) {
  const Camera& camera = first.input.camera;
  const cv::Size size = first.results.front().mask.size();
  return fmt::format(
      R"({{"width":{},"height":{},"camera":{{"fx":{},"fy":{},"cx":{},"cy":{}}},"objects":{}}})", size.width,
      size.height, camera.fx, camera.fy, camera.cx, camera.cy, json_list(first.results, topology_json));
}

std::string frame_json(const SceneFrame& frame, const cv::Mat& picture, bool with_points) {
  return fmt::format(
      R"({{"index":{},"time":{:.6f},"trackMs":{},"picture":"{}","objects":{}}})", frame.index,
      frame.input.time_s, json_number(frame.track_ms), jpeg_base64(picture),
      json_list(frame.results, [&](const Result& result) { return state_json(result, with_points); }));
}

}  // namespace limber::apps
