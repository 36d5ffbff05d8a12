#include "vision/recordings/calibration/rectifier.hpp"

#include <limits>
#include <opencv2/imgproc.hpp>
#include "vision/recordings/binary/pixels.hpp"

namespace limber::recordings {
namespace {

Eigen::Matrix3d matrix_of(const Camera& camera) {
  return (Eigen::Matrix3d() << camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1).finished();
}

}  // namespace

Rectifier::Rectifier(const Rig& rig, double pixel_aspect) {
  const Calibration& taken = rig.color.value();
  target_ =
      taken.scaled_to(checked_size(taken.size.width, std::max(cvRound(taken.size.height / pixel_aspect), 1)));
  if (taken.lens.distorts() || target_.size != taken.size) {
    undistortion_ = {taken.size, cv::Mat2f(target_.size)};
    undistortion_.sources.forEach([&](cv::Vec2f& source, const int* at) {
      const Eigen::Vector2d ray = target_.camera.back_project(Eigen::Vector2d(at[1], at[0]), 1).head<2>();
      const Eigen::Vector2d pixel = taken.camera.project(taken.lens.distorted(ray).homogeneous());
      const bool is_near = pixel.norm() < 3e4;  // cv::remap counts in 16 bits.
      source = is_near ? cv::Vec2f(cv::Vec2d(pixel.x(), pixel.y())) : cv::Vec2f(-9, -9);
    });
  }
  if (rig.depth) {
    trace_depth_rays(*rig.depth, rig.depth_to_color.linear());
    offset_ = (matrix_of(target_.camera) * rig.depth_to_color.translation()).cast<float>();
  }
}

void Rectifier::trace_depth_rays(const Calibration& depth, const Eigen::Matrix3d& rotation) {
  // Noise shifts neighbours against each other, and without some overlap would open cracks between them.
  constexpr double overlap = 1.15;
  constexpr double widest_px = 32;
  const Eigen::Matrix3d to_target = matrix_of(target_.camera) * rotation;
  rays_ = cv::Mat4f::zeros(depth.size);
  for (int v = 0; v < rays_.rows; ++v) {
    for (int u = 0; u < rays_.cols; ++u) {
      if (const auto ray =
              depth.lens.undistorted(depth.camera.back_project(Eigen::Vector2d(u, v), 1).head<2>())) {
        const Eigen::Vector3f point = (to_target * ray->homogeneous()).cast<float>();
        rays_(v, u) = {point.x(), point.y(), point.z(), 0};
      }
    }
  }
  const auto spacing_px = [](const cv::Vec4f& a, const cv::Vec4f& b) {
    return a[2] > 0 && b[2] > 0 ? std::abs(a[0] / a[2] - b[0] / b[2]) + std::abs(a[1] / a[2] - b[1] / b[2])
                                : 0;
  };
  for (int v = 0; v < rays_.rows; ++v) {
    for (int u = 0; u < rays_.cols; ++u) {
      const double width_px = std::max(spacing_px(rays_(v, u), rays_(v, std::abs(u - 1) % rays_.cols)),
                                       spacing_px(rays_(v, u), rays_(std::abs(v - 1) % rays_.rows, u)));
      rays_(v, u)[3] = static_cast<float>(std::min(widest_px, overlap * width_px) / 2);
    }
  }
}

/// Each depth pixel is drawn as the square that it covers. The nearest surface wins.
cv::Mat1f Rectifier::aligned(const cv::Mat1f& depth_m) const {
  const auto right = static_cast<float>(target_.size.width - 1);
  const auto bottom = static_cast<float>(target_.size.height - 1);
  cv::Mat1f result(target_.size, 0.F);
  for (int v = 0; v < depth_m.rows; ++v) {
    const float* const depths = depth_m[v];
    const cv::Vec4f* const rays = rays_[v];
    for (int u = 0; u < depth_m.cols; ++u) {
      const float z = depths[u] * rays[u][2] + offset_.z();
      const float half = rays[u][3];
      const float x = (depths[u] * rays[u][0] + offset_.x()) / z;
      const float y = (depths[u] * rays[u][1] + offset_.y()) / z;
      if (!(depths[u] > 0 && z > 0 && half > 0 && x + half >= 0 && x - half <= right && y + half >= 0 &&
            y - half <= bottom)) {
        continue;
      }
      const int first = cvCeil(std::max(x - half, 0.F));
      const int last = cvFloor(std::min(x + half, right));
      const int last_row = cvFloor(std::min(y + half, bottom));
      for (int row = cvCeil(std::max(y - half, 0.F)); row <= last_row; ++row) {
        for (float* pixel = result[row] + first; pixel <= result[row] + last; ++pixel) {
          *pixel = *pixel > 0 && *pixel < z ? *pixel : z;
        }
      }
    }
  }
  return result;
}

void Rectifier::apply(Frame& frame) const {
  frame.camera = target_.camera;
  if (!undistortion_.sources.empty() && !frame.color.empty()) {
    cv::Mat color;
    cv::remap(frame.color, color, undistortion_.sources, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    frame.color = color;
  }
  if (frame.depth.empty()) {
    return;
  }
  if (!rays_.empty()) {
    cv::Mat1f depth_m;
    frame.depth.convertTo(depth_m, CV_32F, frame.depth.depth() == CV_16U ? 1 / frame.depth_counts_per_m : 1);
    frame.depth = aligned(depth_m);
    return;
  }
  if (frame.depth.size() != target_.size) {
    cv::resize(frame.depth, frame.depth, target_.size, 0, 0, cv::INTER_NEAREST_EXACT);
  }
  frame.depth = undistortion_.of_mask(frame.depth);
}

}  // namespace limber::recordings
