#pragma once

#include <memory>

#include "trackers/follower.hpp"

namespace limber {

/// Follows each label of a video's mask as a level set. The objects never overlap, and may divide.
[[nodiscard]] std::unique_ptr<Follower> one_level_set_each(const Opening& opening);

}  // namespace limber
