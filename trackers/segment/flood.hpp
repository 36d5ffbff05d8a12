#pragma once

#include "trackers/segment/forces.hpp"

namespace limber::tracking::segmentation {

/// Takes the region where `sides` is negative most of the way that the region force would, by whole cells.
/// It visits only the cells beside those that changed, so a long way costs no more than the area swept.
void flood(shapes::Field& sides, RegionForce& force, float balloon, float smoothness_px);

}  // namespace limber::tracking::segmentation
