#pragma once

#include "trackers/follower.hpp"

namespace limber {

/// Shows a follower each camera's pictures in the light of its first.
[[nodiscard]] std::unique_ptr<Follower> in_steady_light(std::unique_ptr<Follower> follower,
                                                        const Frame& first);

}  // namespace limber
