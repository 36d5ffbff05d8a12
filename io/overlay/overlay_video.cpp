#include "io/overlay/overlay_video.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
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

  if (!writer_) {
    writer_ = open_vp9(file_, image.size(), fps_);
  }
  writer_->write(image);
}

void OverlayVideo::close() {
  if (writer_) {
    writer_->close();
  }
}

}  // namespace limber::io
