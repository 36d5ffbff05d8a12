#pragma once

#include <filesystem>

#include "vision/recordings/calibration.hpp"

namespace limber {

struct CameraFile {
  Calibration calibration;
  std::optional<double> depth_counts_per_m;
};

/// Reads the YAML of ROS or OpenCV, a dump of a CameraInfo message, the JSON of Open3D, or a matrix as text.
[[nodiscard]] CameraFile read_camera(const std::filesystem::path& file);

void write_camera(const std::filesystem::path& file, const Camera& camera, cv::Size size,
                  double depth_counts_per_m);

}  // namespace limber
