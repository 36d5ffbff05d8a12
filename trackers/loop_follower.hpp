#pragma once

#include <memory>

#include "trackers/follower.hpp"

namespace limber {

/// A follower that runs the common loop once for each label.
[[nodiscard]] std::unique_ptr<Follower> one_loop_each(const Opening& opening);

}  // namespace limber
