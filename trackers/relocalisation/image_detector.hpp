#pragma once

#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// Finds a region of video by how it looked when it was last seen well.
[[nodiscard]] std::unique_ptr<Detector> image_detector(const Sensor& sensor);

}  // namespace limber::tracking
