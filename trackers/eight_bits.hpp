#pragma once

#include <memory>

#include "trackers/follower.hpp"

namespace limber {

/// Shows the follower that `make` gives all 16-bit pictures in 8 bits. Each camera's first one fixes its
/// range.
[[nodiscard]] std::unique_ptr<Follower> in_8_bits(Opening opening,
                                                  std::unique_ptr<Follower> (*make)(const Opening&));

}  // namespace limber
