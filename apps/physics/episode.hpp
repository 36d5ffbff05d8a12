#pragma once

#include "apps/physics/settings.hpp"
#include "io/physics/episode.hpp"

namespace limber::apps {

enum class Looking { at_the_start, throughout };

/// Reads a tracks file, or tracks a recording. Throws InputError.
[[nodiscard]] io::Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking);

}  // namespace limber::apps
