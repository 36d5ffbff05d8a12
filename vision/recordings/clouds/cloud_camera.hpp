#pragma once

#include "vision/recordings/clouds/cloud.hpp"
#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

/// Draws clouds as the depth and colour images that the trackers take.
class CloudCamera {
 public:
  /// What is not given of the camera is worked out from the first cloud. With `to_camera`, from the cloud's
  /// frame to the camera's, the images are to go with that camera's own. Throws Malformed if the cloud is
  /// too small.
  CloudCamera(const Cloud& first, const std::optional<Calibration>& calibration,
              const std::optional<Eigen::Isometry3d>& to_camera = {});

  /// Sets the rig, and the mount with which positions stay in the cloud's frame.
  void describe_in(RawStream& stream) const;

  [[nodiscard]] Frame frame_of(const Cloud& cloud) const;

 private:
  void close_gaps(Frame& frame) const;

  Eigen::Isometry3d to_camera_;
  bool has_own_images_;
  bool has_colors_;
  Calibration calibration_;
  double spacing_px_ = 0;  ///< Of points that are scattered; 0 if each is a pixel.
};

}  // namespace limber::recordings
