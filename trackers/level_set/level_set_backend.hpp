#pragma once

#include <memory>

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Follows each label of a video's mask as a level set. The objects never overlap, and may divide.
[[nodiscard]] std::unique_ptr<Backend> one_level_set_each(const BackendInputs& inputs);

}  // namespace limber::tracking
