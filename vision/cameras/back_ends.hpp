#pragma once

#include <limber/vision/cameras.hpp>

#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

/// How long a camera may give no frame before it counts as gone. It takes longer over its first.
inline constexpr int camera_patience_ms = 2000;
inline constexpr int first_frame_patience_ms = 8000;

inline constexpr std::string_view without_ros2 =
    "this limber was built without Cyclone DDS. Install cyclonedds-dev, and build again with "
    "-DLIMBER_ROS2=ON";

struct CameraRequest {
  std::string name;     ///< For messages.
  std::string address;  ///< What follows the prefix: nothing, a device, or a file for the library to play.
  cv::Size size;        ///< Empty to leave it to limber.
  RecordingOptions options{};

  [[nodiscard]] bool is_playback() const;
  [[noreturn]] void throw_gone() const;
};

/// Throws InputError if there is no such camera.
[[nodiscard]] RawStream open_camera_stream(const std::string& name, const RecordingOptions& options,
                                           cv::Size size);

// Those of a kind exist only if its library was found.
[[nodiscard]] RawStream open_realsense(const CameraRequest& request);

[[nodiscard]] std::vector<CameraKind::Device> list_realsense();

[[nodiscard]] RawStream open_openni(const CameraRequest& request);
[[nodiscard]] std::vector<CameraKind::Device> list_openni();

[[nodiscard]] RawStream open_ros2(const CameraRequest& request);

[[nodiscard]] RawStream open_webcam(const CameraRequest& request);
[[nodiscard]] std::vector<CameraKind::Device> list_webcams();

}  // namespace limber::recordings
