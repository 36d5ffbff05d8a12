#include "io/overlay/overlay_video.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>
#include <utility>

#include "io/overlay/overlay.hpp"

namespace limber::io {
namespace {

constexpr int wanted_side_px = 960;  // A small image is enlarged toward this, or a mesh would fill it in.

}  // namespace

// Rates outside this range are more than the codec's clock or any player can take.
OverlayVideo::OverlayVideo(std::filesystem::path file, double fps)
    : file_(std::move(file)), fps_(std::clamp(fps, 1.0, 120.0)) {}

void OverlayVideo::add(const Scene& scene, const SceneFrame& frame) {
  cv::Mat image = background_.draw(frame.input, frame.results);
  const int zoom = std::max(1, wanted_side_px / std::max(image.cols, image.rows));
  cv::resize(image, image, {}, zoom, zoom);
  draw_overlay(image, scene, frame);
  // The codec needs even sides.
  cv::copyMakeBorder(image, image, 0, image.rows % 2, 0, image.cols % 2, cv::BORDER_REPLICATE);

  // MPEG-4 Part 2, since OpenCV gives no way to bound the threads and memory of an H.264 encoder.
  // An absolute path, since FFmpeg takes a colon in a relative one for a protocol's.
  if (!writer_.isOpened() && !writer_.open(std::filesystem::absolute(file_), cv::CAP_FFMPEG,
                                           cv::VideoWriter::fourcc('m', 'p', '4', 'v'), fps_, image.size())) {
    throw std::runtime_error(
        fmt::format("cannot write {}: --video needs an OpenCV with FFmpeg.", file_.string()));
  }
  writer_.write(image);
}

}  // namespace limber::io
