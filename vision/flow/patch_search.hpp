#pragma once

#include <span>

#include "vision/flow/flow_features.hpp"

namespace limber::vision {

/// Improves `flow` by matching small overlapping patches. Each tries its neighbours' steps, the `guesses`
/// and steps up to `reach` pixels from its own, so that small things which move far are found too.
void search_patches(const FlowFeatures& from, const FlowFeatures& to, std::span<const cv::Vec2f> guesses,
                    int reach, Flow& flow);

}  // namespace limber::vision
