#pragma once

#include "trackers/recovery/seeker.hpp"
#include "trackers/sensors/sensor.hpp"

namespace limber {

/// Finds an object by segmenting the whole frame, and laying its shape and its print on the pieces. It keeps
/// an eye on the things that only look like it, and passes them over. The view shows the first fit.
[[nodiscard]] std::unique_ptr<Seeker> shape_seeker(Sensor& sensor, const View& first);

}  // namespace limber
