#pragma once

#include "io/physics/episode.hpp"

namespace limber::io {

/// Reads markers by frame or by time from the episode's source. Those of the first frame make the shape, the
/// next frame gives their speed, and those that are `held` become grippers. Throws InputError.
SourceTimes read_tracks_file(std::string_view object, const std::vector<std::string>& held,
                             std::optional<double> fps, Episode& episode);

}  // namespace limber::io
