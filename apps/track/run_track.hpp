#pragma once

#include "apps/track/settings.hpp"

namespace limber::apps {

/// Does all that `limber track` does, with progress and warnings on stderr. Throws InputError for bad input.
/// A run that stops early throws too, and leaves its frames, marked incomplete, unless they would replace an
/// earlier result or were to be smoothed.
void run_track(const TrackSettings& request);

}  // namespace limber::apps
