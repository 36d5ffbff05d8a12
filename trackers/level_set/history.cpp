#include "trackers/level_set/history.hpp"

#include <opencv2/core.hpp>

#include "trackers/level_set/cellwise.hpp"
#include "trackers/level_set/evolution.hpp"

namespace limber::tracking {

History History::marked(const cv::Mat1f& depth) {
  const auto side = [](float distance) { return saturated(distance / 2); };
  return {depth, cellwise(side, depth), cellwise(side, depth), cv::Mat1f(depth.size(), 0.F),
          cellwise([](float distance) { return std::clamp(distance + 0.5F, 0.F, 1.F); }, depth)};
}

void History::conclude(const cv::Mat1f& level) {
  constexpr float certain_log_odds = 4;
  constexpr float fading = 0.85F;
  depth = depth_inside(level);
  belief = cellwise([](float value) { return saturated(value / certain_log_odds); }, level);
  extent =
      cellwise([=](float value, float earlier) { return value > 0 ? 1 : fading * earlier; }, level, extent);
}

History History::moved(const Window& from, const Window& to) const {
  const auto far = static_cast<float>(depth.rows + depth.cols);
  const float scale = from.cell_px() / to.cell_px();
  return {cellwise([=](float distance) { return scale * distance; }, to.take(depth, from, -far)),
          to.take(belief, from, -1), to.take(anchor, from, 0), to.take(oddness, from, 0),
          to.take(extent, from, 0)};
}

History History::carried(const vision::Flow& flow) const {
  cv::Mat4f together;
  cv::merge(std::array<cv::Mat, 4>{depth, belief, anchor, oddness}, together);
  const vision::Planes planes = vision::warped_planes(together, flow);
  return {planes[0], planes[1], planes[2], planes[3], extent};
}

}  // namespace limber::tracking
