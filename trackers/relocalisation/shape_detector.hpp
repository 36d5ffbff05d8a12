#pragma once

#include "trackers/relocalisation/detector.hpp"
#include "trackers/observation/sensor.hpp"

namespace limber {

/// Finds an object by segmenting the whole frame, and laying its shape and its print on the pieces. It keeps
/// an eye on the things that only look like it, and passes them over. The view shows the first fit.
[[nodiscard]] std::unique_ptr<Detector> shape_detector(Sensor& sensor, const View& first);

}  // namespace limber
