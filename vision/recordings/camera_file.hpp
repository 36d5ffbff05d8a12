#pragma once

#include <filesystem>
#include <limber/vision/camera.hpp>
#include <opencv2/core/types.hpp>

namespace limber {

struct Calibration {
  Camera camera;
  cv::Size size;  ///< Of the pictures that it holds for. Empty if the file does not say.
  bool has_distortion = false;
};

/// Reads the YAML of ROS's camera calibration, or a dump of its CameraInfo message.
[[nodiscard]] Calibration read_camera(const std::filesystem::path& file);

void write_camera(const std::filesystem::path& file, const Camera& camera, cv::Size size);

}  // namespace limber
