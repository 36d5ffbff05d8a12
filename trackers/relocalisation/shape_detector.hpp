#pragma once

#include "trackers/observation/sensor.hpp"
#include "trackers/relocalisation/detector.hpp"

namespace limber::tracking {

/// Finds an object by segmenting the whole frame, and laying its shape and its print on the pieces. It keeps
/// an eye on the things that only look like it, and passes them over. The view shows the first fit.
[[nodiscard]] std::unique_ptr<Detector> shape_detector(Sensor& sensor, const View& first, bool may_grow);

}  // namespace limber::tracking
