#pragma once

#include <memory>

#include "trackers/sensors/sensor.hpp"

namespace limber {

/// For RGB-D frames. It finds the table and gravity. Throws InputError if the frame, the mask or the options'
/// `down` cannot be used.
[[nodiscard]] std::unique_ptr<Sensor> depth_sensor(const Frame& first, const cv::Mat& mask,
                                                   const TrackerOptions& options);

}  // namespace limber
