#pragma once

#include "apps/physics/settings.hpp"
#include "io/physics/episode.hpp"

namespace limber::apps {

enum class FramesRead { first, all };

/// Reads a tracks file, or tracks a recording. Throws InputError.
[[nodiscard]] io::Episode read_episode(const PhysicsSettings& settings, std::size_t source,
                                       FramesRead frames_read);

}  // namespace limber::apps
