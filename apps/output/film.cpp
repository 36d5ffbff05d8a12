#include "apps/output/film.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>
#include <utility>

namespace limber::apps {
namespace {

constexpr int subpixel_bits = 4;
constexpr int wanted_side_px = 960;  // A small picture is enlarged toward this, or a mesh would fill it in.

/// The report's colours: teal for what is seen, amber for what is hidden.
cv::Scalar color_of(bool visible) {
  return visible ? cv::Scalar(191, 212, 45) : cv::Scalar(36, 191, 251);
}

/// Draws on a picture that is `zoom` times the size of the camera's.
struct Painter {
  cv::Mat picture;
  const Scene& scene;
  Camera camera;
  int zoom = 1;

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
        cv::line(picture, pixel(from), pixel(to), color_of(visible), width_px, cv::LINE_AA, subpixel_bits);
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
      cv::circle(picture, subpixel(point.position), 3 << subpixel_bits,
                 point.visible ? cv::Scalar::all(255) : color_of(false), cv::FILLED, cv::LINE_AA,
                 subpixel_bits);
    }
  }
};

void draw_caption(cv::Mat& picture, const SceneFrame& frame) {
  constexpr std::size_t most_listed = 4;
  std::string caption = fmt::format("frame {}", frame.index);
  if (frame.results.size() > most_listed) {
    caption += fmt::format("   {} of {} tracked",
                           std::ranges::count(frame.results, Status::tracked, &Result::status),
                           frame.results.size());
  } else {
    for (const Result& result : frame.results) {
      caption += fmt::format("   {} {:.2f}", to_string(result.status), result.confidence);
    }
  }
  const double scale = std::max(0.4, picture.rows / 1000.0);
  const cv::Size text = cv::getTextSize(caption, cv::FONT_HERSHEY_SIMPLEX, scale, 1, nullptr);
  const int margin = text.height / 2;
  cv::rectangle(picture, {0, 0, text.width + 2 * margin, text.height + 2 * margin}, cv::Scalar::all(20),
                cv::FILLED);
  cv::putText(picture, caption, {margin, margin + text.height}, cv::FONT_HERSHEY_SIMPLEX, scale,
              cv::Scalar::all(255), 1, cv::LINE_AA);
}

}  // namespace

// Rates outside this range are more than the codec's clock or any player can take.
Film::Film(std::filesystem::path file, double fps)
    : file_(std::move(file)), fps_(std::clamp(fps, 1.0, 120.0)) {}

void Film::add(const Scene& scene, const SceneFrame& frame) {
  cv::Mat picture = backdrop_.draw(frame.input);
  const int zoom = std::max(1, wanted_side_px / std::max(picture.cols, picture.rows));
  cv::resize(picture, picture, {}, zoom, zoom);
  const cv::Mat plain = picture.clone();
  const Painter painter{picture, scene, frame.input.camera, zoom};
  for (const Result& result : frame.results) {
    painter.draw(result);
  }
  constexpr double opacity = 0.7;
  cv::addWeighted(picture, opacity, plain, 1 - opacity, 0, picture);
  draw_caption(picture, frame);
  // The codec needs even sides.
  cv::copyMakeBorder(picture, picture, 0, picture.rows % 2, 0, picture.cols % 2, cv::BORDER_REPLICATE);

  // MPEG-4 Part 2, since OpenCV gives no way to bound the threads and memory of an H.264 encoder.
  // An absolute path, since FFmpeg takes a colon in a relative one for a protocol's.
  if (!writer_.isOpened() &&
      !writer_.open(std::filesystem::absolute(file_), cv::CAP_FFMPEG,
                    cv::VideoWriter::fourcc('m', 'p', '4', 'v'), fps_, picture.size())) {
    throw std::runtime_error(
        fmt::format("cannot write {}: --video needs an OpenCV with FFmpeg.", file_.string()));
  }
  writer_.write(picture);
}

}  // namespace limber::apps
