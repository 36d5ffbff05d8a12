#pragma once

#include "trackers/backend.hpp"

namespace limber::tracking {

/// Shows a backend each camera's images in the light of its first.
[[nodiscard]] std::unique_ptr<Backend> in_steady_light(std::unique_ptr<Backend> backend, const Frame& first);

}  // namespace limber::tracking
