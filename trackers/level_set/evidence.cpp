#include "trackers/level_set/evidence.hpp"

#include "trackers/level_set/cellwise.hpp"

namespace limber::tracking {
namespace {

/// The outline that the flow carried here. When all is calm, it and the user's mask are hard to overrule.
cv::Mat1f carried_term(const Movement& movement, float reach) {
  const float outline_weight = 3 * movement.calm;
  const float anchor_weight = 3 + 4 * movement.calm;
  constexpr float belief_weight = 0.7F;
  constexpr float extent_weight = 0.8F;
  constexpr float inner_weight = 2;
  constexpr float outer_weight = 1.8F;
  constexpr float bias = 0.1F;
  constexpr float untrusted = 1.2F;
  const History& trace = movement.carried;
  return cellwise(
      [=](float depth, float belief, float anchor, float extent, float trust) {
        const float far = saturated(depth / reach);
        return outline_weight * saturated(depth / 2) + inner_weight * std::max(far, 0.F) +
               outer_weight * std::min(far, 0.F) + belief_weight * belief * trust + anchor_weight * anchor +
               extent_weight * extent + bias - untrusted * (1 - trust);
      },
      trace.depth, trace.belief, trace.anchor, trace.extent, movement.trust);
}

/// Flow spills from the object over plain background and shadows, so moving like the object proves little.
/// Moving like the background does, and so does an image that the background's motion cannot explain.
cv::Mat1f motion_term(const Movement& movement) {
  constexpr float unexplained_weight = 1.2F;
  constexpr float affinity_weight = 0.45F;
  constexpr float left_behind_weight = 1.5F;
  constexpr float oddness_weight = 0.6F;
  return cellwise(
      [=](float unexplained, float affinity, float left_behind, float oddness, float trust) {
        return unexplained_weight * unexplained + oddness_weight * oddness +
               trust * (affinity_weight * std::min(std::max(affinity, -4.F), 0.F) -
                        left_behind_weight * left_behind);
      },
      movement.unexplained, movement.affinity, movement.left_behind, movement.carried.oddness,
      movement.trust);
}

}  // namespace

cv::Mat1f evidence_of(const Movement& movement, const cv::Mat1f& appearance, float reach) {
  constexpr float appearance_weight = 0.85F;
  constexpr float out_of_reach = -8;
  return cellwise(
      [=](uchar in_band, float carried, float motion, float likeness) {
        const float sum = carried + motion + appearance_weight * likeness;
        return in_band != 0 ? sum : out_of_reach;
      },
      movement.band, carried_term(movement, reach), motion_term(movement), appearance);
}

cv::Mat1f evidence_of_return(const Movement& movement, const cv::Mat1f& appearance) {
  constexpr float reluctance = 2;
  return cellwise([](float likeness, float unexplained) { return likeness + unexplained - reluctance; },
                  appearance, movement.unexplained);
}

}  // namespace limber::tracking
