#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <limber/vision/camera.hpp>
#include <opencv2/core/types.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace limber::recordings {

/// How a lens bends rays. Both sides are points of the plane z = 1.
class Lens {
 public:
  Lens() = default;

  /// `model` is a name of ROS's or RealSense's, or empty for OpenCV's usual one. Throws Malformed if it is
  /// another, unless all coefficients are zero.
  Lens(std::string_view model, std::span<const double> coefficients);

  [[nodiscard]] static bool is_fisheye(std::string_view model);

  [[nodiscard]] bool distorts() const {
    return is_fisheye_ || std::ranges::any_of(k_, [](double each) { return each != 0; });
  }
  [[nodiscard]] Eigen::Vector2d distorted(const Eigen::Vector2d& ray) const;

  /// Nothing where no ray lands, as in the corners of a wide lens.
  [[nodiscard]] std::optional<Eigen::Vector2d> undistorted(const Eigen::Vector2d& seen) const;

 private:
  std::array<double, 12> k_{};  ///< In OpenCV's order: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4, or k1 to k4.
  bool is_fisheye_ = false;
};

struct Calibration {
  Camera camera;
  cv::Size size{};  ///< Of the images that it holds for. Empty if that is not known.
  Lens lens{};
  std::string origin{};            ///< The file or topic that it came from.
  bool may_be_off_centre = false;  ///< Whether its images are known to be any part of a view.

  /// Whether the focal lengths are positive, and all is finite.
  [[nodiscard]] bool is_usable() const;

  /// For the same view at another size.
  [[nodiscard]] Calibration scaled_to(cv::Size other) const;
  /// For a part of the sensor, whose pixels are then joined in blocks, as in ROS. Either may be empty.
  [[nodiscard]] Calibration windowed(const cv::Rect& part, cv::Size binning) const;
};

/// The geometry of a colour camera and the depth camera beside it.
struct Rig {
  std::optional<Calibration> color;  ///< Also that of depth that is aligned to it, or that comes alone.
  std::optional<Calibration> depth;  ///< If depth is not aligned.
  Eigen::Isometry3d depth_to_color = Eigen::Isometry3d::Identity();
};

/// Of a camera that tells only its field of view, in radians. Nothing if it does not tell even that.
[[nodiscard]] std::optional<Calibration> calibration_by_angles(cv::Size size, double across_rad,
                                                               double down_rad);

/// From nine numbers of a rotation, column by column, and three of a translation. Throws Malformed if they
/// are no such thing.
[[nodiscard]] Eigen::Isometry3d column_major_transform(std::span<const double> rotation,
                                                       std::span<const double> translation);

/// The inverse of a device's depth unit, free of the rounding of its 32 bits. With no unit, that of
/// millimetres.
[[nodiscard]] double counts_per_m_of(double unit_m);

/// Whether two sizes differ only by a factor, to a pixel.
[[nodiscard]] bool have_one_shape(cv::Size a, cv::Size b);

}  // namespace limber::recordings
