#include "vision/flow/optical_flow.hpp"

#include <opencv2/imgproc.hpp>

#include "vision/flow/patch_search.hpp"
#include "vision/flow/refinement.hpp"

namespace limber::vision {

FlowPyramid pyramid_of(const FlowFeatures& features) {
  constexpr int least_side = 16;
  FlowPyramid pyramid{features};
  while (std::min(pyramid.back().rows, pyramid.back().cols) >= 2 * least_side) {
    pyramid.push_back(halved(pyramid.back()));
  }
  return pyramid;
}

Flow optical_flow(const FlowPyramid& from, const FlowPyramid& to, std::span<const cv::Vec2f> guesses,
                  int finest_level) {
  constexpr int coarse_reach_px = 8;
  constexpr int fine_reach_px = 2;
  const int coarsest_level = static_cast<int>(from.size()) - 1;
  Flow flow;
  for (int level = coarsest_level; level >= 0; --level) {
    std::vector<cv::Vec2f> scaled;
    for (const cv::Vec2f& guess : guesses) {
      scaled.push_back(guess / (1 << level));
    }
    if (flow.empty()) {
      flow = Flow(from[level].size(), scaled.empty() ? cv::Vec2f() : scaled.front());
    } else {
      cv::resize(Flow(2 * flow), flow, from[level].size());
    }
    if (level >= std::min(finest_level, coarsest_level)) {
      search_patches(from[level], to[level], scaled, level == 0 ? fine_reach_px : coarse_reach_px, flow);
      refine_flow(from[level], to[level], flow);
    }
  }
  return flow;
}

}  // namespace limber::vision
