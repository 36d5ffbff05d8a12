#include "io/overlay/overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace limber::io {
namespace {

constexpr int subpixel_bits = 4;

/// Draws on an image that is `zoom` times the size of the camera's.
struct Painter {
  cv::Mat image;
  const Scene& scene;
  Camera camera;
  double zoom = 1;

  [[nodiscard]] cv::Point subpixel(const Eigen::Vector3d& position) const {
    const Eigen::Vector2d seen =
        scene.is_video ? Eigen::Vector2d(position.head<2>()) : camera.project(position);
    const Eigen::Array2d pixel = (seen.array() + 0.5) * zoom - 0.5;
    const Eigen::Array2d scaled = pixel.max(-1e4).min(1e4) * (1 << subpixel_bits);
    return {cvRound(scaled.x()), cvRound(scaled.y())};
  }

  /// Draws the edges that are `visible`, or those that are not.
  void draw_edges(const Result& result, bool visible) const {
    const auto pixel = [&](int vertex) { return subpixel(result.mesh.vertices.col(vertex)); };
    const auto draw_edge = [&](int from, int to, int width_px) {
      if ((result.vertex_visible[from] && result.vertex_visible[to]) == visible) {
        cv::line(image, pixel(from), pixel(to), overlay_color(visible), width_px, cv::LINE_AA, subpixel_bits);
      }
    };
    for (const auto& [from, to] : result.mesh.segments) {
      draw_edge(from, to, 2);
    }
    for (const auto& [a, b, c] : result.mesh.triangles) {
      const bool faces_away = (pixel(b) - pixel(a)).cross(pixel(c) - pixel(a)) > 0;
      if (!(scene.volumes.contains(result.label) && faces_away)) {
        draw_edge(a, b, 1);
        draw_edge(b, c, 1);
        draw_edge(c, a, 1);
      }
    }
  }

  void draw(const Result& result) const {
    draw_edges(result, false);
    draw_edges(result, true);
    for (std::size_t i = 0; scene.shows_points() && i < result.points.size(); ++i) {
      const TrackedPoint& point = result.points[i];
      cv::circle(image, subpixel(point.position), 3 << subpixel_bits,
                 point.visible ? cv::Scalar::all(255) : overlay_color(false), cv::FILLED, cv::LINE_AA,
                 subpixel_bits);
    }
  }
};

std::string describe_status(const SceneFrame& frame) {
  constexpr std::size_t most_listed = 4;
  std::string caption = fmt::format("frame {}", frame.input.index);
  if (frame.results.size() > most_listed) {
    return caption + fmt::format("   {} of {} tracked",
                                 std::ranges::count(frame.results, Status::tracked, &Result::status),
                                 frame.results.size());
  }
  for (const Result& result : frame.results) {
    caption += fmt::format("   {} {:.2f}", to_string(result.status), result.confidence);
  }
  return caption;
}

}  // namespace

cv::Scalar overlay_color(bool visible) {
  return visible ? cv::Scalar(191, 212, 45) : cv::Scalar(36, 191, 251);
}

void draw_overlay(cv::Mat image, const Scene& scene, const SceneFrame& frame) {
  constexpr double opacity = 0.7;
  const cv::Mat plain = image.clone();
  const Painter painter{image, scene, frame.input.camera, 1.0 * image.cols / frame.input.size().width};
  for (const Result& result : frame.results_in_camera()) {
    painter.draw(result);
  }
  cv::addWeighted(image, opacity, plain, 1 - opacity, 0, image);
  draw_caption(image, describe_status(frame), Corner::top);
}

void draw_caption(cv::Mat image, const std::string& text, Corner corner) {
  const auto size_at = [&](double scale) {
    return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, scale, 1, nullptr);
  };
  const double scale = std::min(std::max(0.4, image.rows / 1200.0), 0.96 * image.cols / size_at(1).width);
  const int margin = size_at(scale).height / 2;
  const cv::Size box = size_at(scale) + cv::Size(2 * margin, 2 * margin);
  const int top = corner == Corner::top ? 0 : image.rows - box.height;
  cv::rectangle(image, {{0, top}, box}, cv::Scalar::all(20), cv::FILLED);
  cv::putText(image, text, {margin, top + box.height - margin}, cv::FONT_HERSHEY_SIMPLEX, scale,
              cv::Scalar::all(255), 1, cv::LINE_AA);
}

}  // namespace limber::io
