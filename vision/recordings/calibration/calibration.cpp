#include "vision/recordings/calibration/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {

using Eigen::Vector2d;

bool Lens::is_fisheye(std::string_view model) {
  return contains_any(lower_case(model), {"equi", "fisheye", "kannala"});
}

Lens::Lens(std::string_view model, std::span<const double> coefficients) {
  const std::string name = lower_case(model);
  const auto is_zero = [](double value) { return value == 0; };
  is_fisheye_ = is_fisheye(model);
  // RealSense's three Brown-Conrady models all project by the same polynomial, to a hundredth of a pixel.
  const bool is_known = is_fisheye_ || name.empty() || name == "opencv" || name == "pinhole" ||
                        contains_any(name, {"plumb", "rational", "brown", "radtan", "tangential"});
  const std::span<const double> kept = coefficients.first(std::min(coefficients.size(), k_.size()));
  if (!std::ranges::all_of(is_known ? coefficients.subspan(kept.size()) : coefficients, is_zero) ||
      !std::ranges::all_of(kept, [](double value) { return std::isfinite(value); })) {
    throw Malformed(
        fmt::format("the lens model \"{:.40}\" with these {} coefficients is not one that limber "
                    "knows: plumb_bob, rational_polynomial or equidistant",
                    model, coefficients.size()));
  }
  std::ranges::copy(kept, k_.begin());
}

Vector2d Lens::distorted(const Vector2d& ray) const {
  const double r2 = ray.squaredNorm();
  if (is_fisheye_) {
    const double angle = std::atan(std::sqrt(r2));
    const double a2 = angle * angle;
    return ray.normalized() * angle * (1 + a2 * (k_[0] + a2 * (k_[1] + a2 * (k_[2] + a2 * k_[3]))));
  }
  const auto& [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = k_;
  const double radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  const double x = ray.x();
  const double y = ray.y();
  return {x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
          y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4)};
}

std::optional<Vector2d> Lens::undistorted(const Vector2d& seen) const {
  constexpr int most_steps = 20;
  constexpr double nudge = 1e-6;
  Vector2d ray = seen;
  for (int step = 0; step < most_steps; ++step) {
    const Vector2d now = distorted(ray);
    if ((now - seen).squaredNorm() < 1e-14) {
      return ray;
    }
    Eigen::Matrix2d slope;
    slope << distorted(ray + Vector2d(nudge, 0)) - now, distorted(ray + Vector2d(0, nudge)) - now;
    if (!(slope.determinant() > 0)) {  // The polynomial folds over beyond the part that was calibrated.
      break;
    }
    ray += nudge * slope.inverse() * (seen - now);
  }
  return std::nullopt;
}

bool Calibration::is_usable() const {
  return camera.fx >= 1 && camera.fy >= 1 &&
         camera.fx + camera.fy + std::abs(camera.cx) + std::abs(camera.cy) < 1e9;
}

Calibration Calibration::scaled_to(cv::Size other) const {
  Calibration scaled = *this;
  scaled.size = other;
  if (!size.empty() && size != other) {
    const double across = 1.0 * other.width / size.width;
    const double down = 1.0 * other.height / size.height;
    scaled.camera = {across * camera.fx, down * camera.fy, across * (camera.cx + 0.5) - 0.5,
                     down * (camera.cy + 0.5) - 0.5};
  }
  return scaled;
}

Calibration Calibration::windowed(const cv::Rect& part, cv::Size binning) const {
  Calibration window = *this;
  if (!part.empty()) {
    window.camera.cx -= part.x;
    window.camera.cy -= part.y;
    window.size = part.size();
    window.may_be_off_centre = true;
  }
  return window.scaled_to(
      {window.size.width / std::max(binning.width, 1), window.size.height / std::max(binning.height, 1)});
}

std::optional<Calibration> calibration_by_angles(cv::Size size, double across_rad, double down_rad) {
  const Calibration calibration{
      {size.width / 2.0 / std::tan(across_rad / 2), size.height / 2.0 / std::tan(down_rad / 2),
       (size.width - 1) / 2.0, (size.height - 1) / 2.0},
      size};
  return calibration.is_usable() ? std::optional(calibration) : std::nullopt;
}

Eigen::Isometry3d column_major_transform(std::span<const double> rotation,
                                         std::span<const double> translation) {
  Eigen::Isometry3d transform = Eigen::Isometry3d::Identity();
  if (rotation.size() == 9 && translation.size() == 3) {
    transform.linear() = Eigen::Matrix3d(rotation.data());
    transform.translation() = Eigen::Vector3d(translation.data());
    if (transform.linear().isUnitary(1e-2) && transform.translation().norm() < 10) {
      return transform;
    }
  }
  throw Malformed("what it says of where its cameras are is no rotation and translation");
}

double counts_per_m_of(double unit_m) {
  return unit_m > 1e-7 && unit_m <= 1 ? std::round(100 / unit_m) / 100 : 1000;
}

bool have_one_shape(cv::Size a, cv::Size b) {
  return std::abs(1.0 * a.width * b.height - 1.0 * a.height * b.width) <= std::max(a.width, b.width);
}

}  // namespace limber::recordings
