#pragma once

#include "trackers/backend.hpp"

namespace limber {

/// Shows a backend each camera's images in the light of its first.
[[nodiscard]] std::unique_ptr<Backend> in_steady_light(std::unique_ptr<Backend> backend,
                                                        const Frame& first);

}  // namespace limber
