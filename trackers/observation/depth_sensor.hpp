#pragma once

#include <memory>

#include "trackers/observation/sensor.hpp"

namespace limber::tracking {

/// For RGB-D frames. It finds the table and gravity. Throws InputError if the frame, the mask or the options'
/// `down` cannot be used.
[[nodiscard]] std::unique_ptr<Sensor> depth_sensor(const Frame& first, const cv::Mat& mask,
                                                   const TrackerOptions& options);

/// For a camera beside the first, whose pose was `first_pose` at the start.
[[nodiscard]] std::unique_ptr<Sensor> further_depth_sensor(const Frame& frame, const cv::Mat& mask,
                                                           const std::optional<Eigen::Vector3d>& down,
                                                           const Eigen::Isometry3d& first_pose);

}  // namespace limber::tracking
