#pragma once

#include "io/results/scene.hpp"

namespace limber::apps {

/// `--stream`: prints a frame's results to stdout as one line of JSON. False if nobody reads it any more.
[[nodiscard]] bool stream_frame(const io::Scene& scene, const io::SceneFrame& frame);

}  // namespace limber::apps
