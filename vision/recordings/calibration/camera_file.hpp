#pragma once

#include <filesystem>

#include "vision/recordings/calibration/calibration.hpp"

namespace limber::recordings {

struct RawStream;

struct CameraFile {
  Calibration calibration;
  std::optional<Calibration>
      rectified{};  ///< Of the images that ROS makes with the file's projection matrix.
  std::optional<double> depth_counts_per_m{};
  std::optional<double> fps{};
  std::vector<std::string> unread_keys{};  ///< Those that sound as if they could change the result.

  /// Makes it the calibration of the stream's colour camera.
  void calibrate(RawStream& stream) const;
};

/// Reads any of the forms in docs/recordings.md. Of several cameras in one file it takes that of `topic`, or
/// else the colour camera.
[[nodiscard]] CameraFile read_camera(const std::filesystem::path& file, std::string_view topic = {});

void write_camera(const std::filesystem::path& file, const Camera& camera, cv::Size size,
                  double depth_counts_per_m);

/// What a depth scale in `file` means, in whichever convention it is. Throws InputError unless it is
/// positive.
[[nodiscard]] double counts_per_m_stated(const std::filesystem::path& file, double scale);

}  // namespace limber::recordings
