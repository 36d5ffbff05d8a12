#pragma once

#include "trackers/recovery/seeker.hpp"
#include "trackers/sensors/sensor.hpp"

namespace limber {

/// Finds a region of video by how it looked when it was last seen well.
[[nodiscard]] std::unique_ptr<Seeker> picture_seeker(const Sensor& sensor);

}  // namespace limber
