#pragma once

#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// Finds a textured surface in video by its keypoints, however it has turned, and also by its thumbnail.
[[nodiscard]] std::unique_ptr<Detector> texture_detector(const Sensor& sensor);

}  // namespace limber::tracking
