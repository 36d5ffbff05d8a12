#pragma once

#include "trackers/relocalisation/detector.hpp"
#include "trackers/observation/sensor.hpp"

namespace limber {

/// Finds a region of video by how it looked when it was last seen well.
[[nodiscard]] std::unique_ptr<Detector> picture_detector(const Sensor& sensor);

}  // namespace limber
