#include "vision/depth/smooth_depth.hpp"

#include "vision/depth/plane_fit.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

using Eigen::Vector2d;

constexpr int fewest_depths = 8;
constexpr int smeared_px = 2;  // To each side of a step in depth.

}  // namespace

SmoothDepth::SmoothDepth(const Observation& frame, const cv::Mat1b& mask) : frame_(&frame) {
  cv::erode(mask, trusted_, cv::Mat(), {-1, -1}, smeared_px);
  trusted_ &= frame.depth > 0;
  if (cv::countNonZero(trusted_) < fewest_depths) {
    trusted_ = mask & (frame.depth > 0);
  }
}

double SmoothDepth::at(const Vector2d& pixel, double radius_px) const {
  const double widest = 2.0 * (trusted_.cols + trusted_.rows);
  while (radius_px < widest && cv::countNonZero(trusted_(box_at(pixel, radius_px))) <
                                   std::max<double>(fewest_depths, std::min(square(radius_px) / 2, 200.0))) {
    radius_px *= 1.3;
  }
  const cv::Rect box = box_at(pixel, radius_px);
  std::vector<float> depths = depths_under(trusted_(box), frame_->depth(box));
  const double typical = quantile(depths, 0.5);
  const int stride = 1 + static_cast<int>(std::sqrt(static_cast<double>(depths.size()) / 1000));
  Eigen::Vector3d plane(0, 0, 1 / typical);
  for (const double tolerance : {30.0, 6.0, 3.0}) {
    PlaneFit fit;
    for (int v = box.y; v < box.br().y; v += stride) {
      for (int u = box.x; u < box.br().x; u += stride) {
        if (trusted_(v, u) != 0) {
          const Vector2d offset = (Vector2d(u, v) - pixel) / radius_px;
          const double value = 1 / frame_->depth(v, u);
          const double residual = value - plane.head<2>().dot(offset) - plane.z();
          fit.add(
              offset.x(), offset.y(), value,
              std::exp(-2 * offset.squaredNorm()) * robust_weight(residual, tolerance * frame_->noise_per_m));
        }
      }
    }
    plane = fit.solve(1e-4).value_or(plane);
  }
  return 1 / std::clamp(plane.z(), 0.7 / typical, 1.4 / typical);
}

bool SmoothDepth::steps_between(const Vector2d& from, const Vector2d& to) const {
  constexpr std::size_t across = 2 * smeared_px;
  std::vector<Vector2d> profile;  // How far along, in pixels, and the depth there.
  const int length_px = nearest_int((to - from).norm());
  for (int along = -1; along <= length_px + 1; ++along) {
    const cv::Point pixel = nearest_pixel(from + along * (to - from).normalized());
    if (frame_->bounds().contains(pixel) && trusted_(pixel) != 0) {
      profile.emplace_back(along, frame_->depth(pixel));
    }
  }
  std::vector<double> slopes;
  for (std::size_t index = 1; index < profile.size(); ++index) {
    const Vector2d rise = profile[index] - profile[index - 1];
    slopes.push_back(rise.y() / rise.x());
  }
  const double slope = quantile(slopes, 0.5);
  for (std::size_t index = across; index < profile.size(); ++index) {
    const Vector2d rise = profile[index] - profile[index - across];
    const double depth_m = profile[index].y();
    if (std::abs(rise.y() - slope * rise.x()) >
        5 * frame_->depth_noise_m(depth_m) + 3 * frame_->pixel_size_m(depth_m)) {
      return true;
    }
  }
  return false;
}

cv::Rect SmoothDepth::box_at(const Vector2d& pixel, double radius_px) const {
  return grown({nearest_pixel(pixel), cv::Size(1, 1)}, nearest_int(radius_px) + 1) & frame_->bounds();
}

}  // namespace limber::vision
