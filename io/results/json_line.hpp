#pragma once

#include "io/results/scene.hpp"

namespace limber::io {

/// A frame's results as one line of JSON.
[[nodiscard]] std::string json_line(const Scene& scene, const SceneFrame& frame);

}  // namespace limber::io
