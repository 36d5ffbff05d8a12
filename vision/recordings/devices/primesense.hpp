#pragma once

#include <limber/vision/frame.hpp>

#include "vision/recordings/calibration/calibration.hpp"

namespace limber::recordings {

/// The rig of a Kinect, an Xtion or a Carmine, from the design that they share and from a first frame. An
/// .oni file holds neither the unit's own geometry, nor whether depth was registered. With
/// `has_depths_angle`, the file has given the colour camera the field of view of the other.
[[nodiscard]] Rig primesense_rig(Calibration color, bool has_depths_angle,
                                 const std::optional<Calibration>& depth, const Frame& first);

}  // namespace limber::recordings
