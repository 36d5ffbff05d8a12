#include "apps/output/film.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>
#include <utility>

namespace limber::apps {
namespace {

constexpr int subpixel_bits = 4;

/// The report's colours: teal for what is seen, amber for what is hidden.
cv::Scalar color_of(bool visible) {
  return visible ? cv::Scalar(191, 212, 45) : cv::Scalar(36, 191, 251);
}

cv::Point subpixel(const Eigen::Vector2d& pixel) {
  const Eigen::Vector2d scaled = pixel.cwiseMax(-1e4).cwiseMin(1e4) * (1 << subpixel_bits);
  return {cvRound(scaled.x()), cvRound(scaled.y())};
}

void draw_model(cv::Mat& picture, const Camera& camera, const Result& result) {
  const Mesh& mesh = result.mesh;
  const auto pixel = [&](int vertex) { return subpixel(camera.project(mesh.vertices.col(vertex))); };
  const auto draw_edge = [&](int from, int to, int width_px) {
    const bool visible = result.vertex_visible[from] && result.vertex_visible[to];
    cv::line(picture, pixel(from), pixel(to), color_of(visible), width_px, cv::LINE_AA, subpixel_bits);
  };
  for (const auto& [from, to] : mesh.segments) {
    draw_edge(from, to, 2);
  }
  for (const auto& [a, b, c] : mesh.triangles) {
    const bool faces_away = (pixel(b) - pixel(a)).cross(pixel(c) - pixel(a)) > 0;
    if (mesh.tetrahedra.empty() || !faces_away) {  // The back of a solid would only clutter its front.
      draw_edge(a, b, 1);
      draw_edge(b, c, 1);
      draw_edge(c, a, 1);
    }
  }
}

void draw_caption(cv::Mat& picture, const SceneFrame& frame) {
  std::string caption = fmt::format("frame {}", frame.index);
  for (const Result& result : frame.results) {
    caption += fmt::format("   {} {:.2f}", to_string(result.status), result.confidence);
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

void Film::add(const SceneFrame& frame) {
  cv::Mat picture = backdrop_.draw(frame.input);
  const cv::Mat plain = picture.clone();
  for (const Result& result : frame.results) {
    draw_model(picture, frame.input.camera, result);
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
