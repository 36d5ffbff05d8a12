#pragma once

#include "io/results/scene.hpp"

namespace limber::io {

/// The report's colours, as BGR: teal for what is seen, amber for what is hidden.
[[nodiscard]] cv::Scalar overlay_color(bool visible);

/// Draws the models, and their status at the top, on a frame's image of any size.
void draw_overlay(cv::Mat image, const Scene& scene, const SceneFrame& frame);

enum class Corner { top, bottom };

void draw_caption(cv::Mat image, const std::string& text, Corner corner);

}  // namespace limber::io
