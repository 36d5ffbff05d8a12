#pragma once

#include "apps/physics/episode.hpp"

namespace limber::apps {

/// Reads `frame,id,x,y,z` from the episode's source. The markers of the first frame make the shape, the next
/// frame gives their speed, and those that are `held` become grippers. Throws InputError.
void read_tracks_file(std::string_view object, const std::vector<std::string>& held, double fps,
                      Episode& episode);

}  // namespace limber::apps
