#pragma once

#include "trackers/initialisation/occluded_space.hpp"

namespace limber::tracking {

/// The rope that shows beyond the last vertex of a chain, in steps of `spacing_m`. Nothing if none does, and
/// its tip does not show either.
[[nodiscard]] std::optional<Growth> rope_beyond_tip(const Mesh& rest, const View& view, double spacing_m,
                                                    const OccludedSpace& hiding);

}  // namespace limber::tracking
