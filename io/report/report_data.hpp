#pragma once

#include <string>
#include <vector>

#include "io/results/scene.hpp"

// The JSON that page/data.js reads. It holds no text of the user's. Long arrays are binary, in base64.
namespace limber::io {

/// What every frame shares: the camera, and each object's topology and the names of its measures.
[[nodiscard]] std::string scene_json(const Scene& scene, const SceneFrame& first);

/// One frame: `image` as a JPEG, and each object's vertices, outline and measures.
[[nodiscard]] std::string frame_json(const Scene& scene, const SceneFrame& frame, const cv::Mat& image);

}  // namespace limber::io
