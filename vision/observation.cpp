#include "vision/observation.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>
#include <span>
#include "vision/image/archived_images.hpp"

namespace limber::vision {
namespace {

constexpr int shortest_side_px = 16;
constexpr int longest_side_px = 8192;
constexpr float farthest_m = 1e6F;

void require_size(const char* what, const cv::Mat& image, cv::Size size) {
  if (image.size() != size) {
    throw InputError(
        fmt::format("{} is {}x{} but the first depth image is {}x{}: give all images at one size, "
                    "with depth aligned to colour",
                    what, image.cols, image.rows, size.width, size.height));
  }
}

void check_binary_mask(const cv::Mat& mask, cv::Size size) {
  require_size("the mask", mask, size);
  if (mask.type() != CV_8UC1) {
    throw InputError("the mask must have one 8-bit channel: convert it to grey");
  }
}

}  // namespace

void check_depth_frame(const Frame& frame, cv::Size size) {
  if (frame.depth.empty()) {
    throw InputError("the frame has no depth image: ropes, cloth and solids need an RGB-D recording");
  }
  if (frame.depth.type() != CV_16UC1 && frame.depth.type() != CV_32FC1) {
    throw InputError(
        "depth must have one channel of 16-bit counts or 32-bit metres: save it as a 16-bit PNG");
  }
  if (std::min(size.width, size.height) < shortest_side_px ||
      std::max(size.width, size.height) > longest_side_px) {
    throw InputError(fmt::format("the images are {}x{}: scale them to between {} and {} pixels on a side",
                                 size.width, size.height, shortest_side_px, longest_side_px));
  }
  require_size("the depth image", frame.depth, size);
  if (!frame.color.empty()) {
    require_size("the colour image", frame.color, size);
    if (frame.color.type() != CV_8UC3 && frame.color.type() != CV_8UC1) {
      throw InputError("colour must be 8-bit BGR or grey: convert it first");
    }
  }
  const Camera& camera = frame.camera;
  if (!(camera.fx > 0 && camera.fy > 0 && std::isfinite(camera.fx + camera.fy + camera.cx + camera.cy))) {
    throw InputError("the camera has no intrinsics: give its focal lengths and principal point in pixels");
  }
  if (!(frame.depth_counts_per_m > 0 && std::isfinite(frame.depth_counts_per_m))) {
    throw InputError("the depth scale must be a positive number of counts per metre, such as 1000");
  }
  if (!frame.pose.matrix().allFinite() || !frame.pose.linear().isUnitary(1e-3) ||
      frame.pose.linear().determinant() < 0) {
    throw InputError(
        "the camera's pose is not a rotation and a translation: give it without scale or mirroring");
  }
  for (const cv::Mat& mask : {frame.mask, frame.ignored}) {
    if (!mask.empty()) {
      check_binary_mask(mask, size);
    }
  }
}

void Observation::load(const Frame& frame) {
  check_depth_frame(frame, depth.empty() ? frame.depth.size() : depth.size());
  given_mask = frame.mask.empty() ? cv::Mat1b() : binary_mask(frame.mask, frame.depth.size());
  source = frame;
  camera = frame.camera;
  color.release();
  depth.release();
  object.release();
  background.release();
  if (frame.color.type() == CV_8UC3) {
    color = frame.color;
  } else if (!frame.color.empty()) {
    cv::cvtColor(frame.color, color, cv::COLOR_GRAY2BGR);
  }
  if (frame.depth.type() == CV_16UC1) {
    frame.depth.convertTo(depth, CV_32F, 1 / frame.depth_counts_per_m);
    // Some cameras give the highest count where they have no depth.
    cv::threshold(depth, depth, (UINT16_MAX - 0.5) / frame.depth_counts_per_m, 0, cv::THRESH_TOZERO_INV);
  } else {
    frame.depth.copyTo(depth);
    for (float& value : std::span(depth[0], depth.total())) {
      value = value > 0 && value < farthest_m ? value : 0;
    }
  }
  ignored.release();
  if (!frame.ignored.empty()) {
    ignored = frame.ignored != 0;
    depth.setTo(0, ignored);
  }
}

void Observation::blank_ignored() {
  if (!ignored.empty()) {
    object.setTo(0, ignored);
    background.setTo(0, ignored);
  }
}

Observation Observation::without_source() const {
  Observation kept = *this;
  kept.source = {};
  if (color.data == source.color.data) {
    kept.color.release();
  }
  return kept;
}

void Observation::serialise_image(const Archive& archive) {
  serialise_camera(archive / "camera", camera);
  archive.serialise("color", color);

  archive.serialise("given_mask", given_mask);
  archive.serialise("object", object);
  archive.serialise("background", background);
  archive.serialise("noise_per_m", noise_per_m);
  archive.require(!color.empty() && object.size() == size() && background.size() == size() &&
                      (given_mask.empty() || given_mask.size() == size()) && camera.fx > 0 && camera.fy > 0,
                  "color");
  if (archive.is_read()) {
    region = bounds();
  }
}

double Observation::object_at(const Eigen::Vector2d& pixel) const {
  const cv::Point corner = nearest_pixel(pixel - Eigen::Vector2d(0.5, 0.5));
  if (!cv::Rect(0, 0, object.cols - 1, object.rows - 1).contains(corner)) {
    return 0;
  }
  const std::uint8_t* above = &object(corner);
  const std::uint8_t* below = above + object.step;
  const double right = pixel.x() - corner.x;
  const double top = above[0] + right * (above[1] - above[0]);
  const double bottom = below[0] + right * (below[1] - below[0]);
  return (top + (pixel.y() - corner.y) * (bottom - top)) / 255;
}

cv::Mat1b binary_mask(const cv::Mat& mask, cv::Size size) {
  check_binary_mask(mask, size);
  return mask != 0;
}

std::vector<float> depths_under(const cv::Mat1b& mask, const cv::Mat1f& depth) {
  std::vector<float> depths;
  for (int v = 0; v < mask.rows; ++v) {
    for (int u = 0; u < mask.cols; ++u) {
      if (mask(v, u) != 0 && depth(v, u) > 0) {
        depths.push_back(depth(v, u));
      }
    }
  }
  return depths;
}

std::vector<Eigen::Vector3d> points_under(const cv::Mat1b& mask, const Observation& frame, int most) {
  const int stride =
      std::max(1, nearest_int(std::sqrt(1.0 * cv::countNonZero(mask & (frame.depth > 0)) / most)));
  std::vector<Eigen::Vector3d> points;
  for (int v = 0; v < mask.rows; v += stride) {
    for (int u = 0; u < mask.cols; u += stride) {
      if (mask(v, u) != 0 && frame.depth(v, u) > 0) {
        points.push_back(frame.camera.back_project(Eigen::Vector2d(u, v), frame.depth(v, u)));
      }
    }
  }
  return points;
}

}  // namespace limber::vision
