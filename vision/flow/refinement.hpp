#pragma once

#include "vision/flow/flow_features.hpp"

namespace limber::vision {

/// Takes a flow that is right to about a pixel to a fraction of one, and fills in where there is no texture.
void refine_flow(const FlowFeatures& from, const FlowFeatures& to, Flow& flow);

}  // namespace limber::vision
