#include "trackers/level_set/movement.hpp"

#include <opencv2/imgproc.hpp>

#include "trackers/level_set/cellwise.hpp"

namespace limber::tracking {
namespace {

cv::Mat1f mismatch_under(const vision::Flow& flow, const FramePair& pair) {
  cv::Mat1f mismatch = vision::difference(pair.now, vision::warped_planes(pair.before, flow));
  cv::boxFilter(mismatch, mismatch, -1, {3, 3});
  return mismatch;
}

cv::Mat1f distance_between(const vision::Flow& one, const vision::Flow& other) {
  return cellwise([](const cv::Vec2f& a,
                     const cv::Vec2f& b) { return std::sqrt(square(a[0] - b[0]) + square(a[1] - b[1])); },
                  one, other);
}

cv::Mat1f logarithm(cv::Mat1f map) {
  cv::log(map, map);
  return map;
}

/// Where the flow comes from beyond the window, it cannot be checked. A part of the object is then entering
/// the frame, and anything else is unknown.
cv::Mat1f trust_in(const FramePair& pair, const cv::Mat1f& mismatch, float noise, const cv::Mat1f& depth) {
  constexpr float tolerated_cells = 1.5F;
  constexpr float tolerated_noises = 4;
  const float tolerated_mismatch = tolerated_noises * noise;
  constexpr float entering = 0.8F;
  constexpr float unknown = 0.3F;
  cv::Mat1f trust = cellwise(
      [=](const cv::Vec2f& there, const cv::Vec2f& back, float error) {
        const float gap = square(there[0] + back[0]) + square(there[1] + back[1]);
        return 1 / ((1 + gap / square(tolerated_cells)) * (1 + square(error / tolerated_mismatch)));
      },
      pair.backward, vision::warp(pair.forward, pair.backward), mismatch);
  const cv::Rect2f window(-1, -1, trust.cols + 1, trust.rows + 1);
  for (int y = 0; y < trust.rows; ++y) {
    const cv::Vec2f* steps = pair.backward[y];
    for (int x = 0; x < trust.cols; ++x) {
      if (!window.contains(cv::Point2f(x + steps[x][0], y + steps[x][1]))) {
        trust(y, x) = depth(y, x) > 0 ? entering : unknown * trust(y, x);
      }
    }
  }
  return trust;
}

/// Parts of the object that the outline missed must not pass for background, so odd cells are left out.
void fit_motions(const FramePair& pair, Movement& movement) {
  constexpr float trusted = 0.3F;
  constexpr float clear_cells = 3;
  const History& trace = movement.carried;
  const cv::Mat1b around =
      where([=](float depth, float trust,
                float oddness) { return depth < -clear_cells && trust > trusted && oddness < History::odd; },
            trace.depth, movement.trust, trace.oddness);
  movement.background = vision::dominant_motion(pair.backward, around)
                            .value_or(vision::AffineMotion::shift(pair.background_guess));
  const cv::Mat1b inside = where([](float depth) { return depth > 0; }, trace.depth);
  const cv::Mat1b sure = where([=](float depth, float trust) { return depth > 0 && trust > trusted; },
                               trace.depth, movement.trust);
  const bool enough_are_sure = 10 * cv::countNonZero(sure) > cv::countNonZero(inside);
  movement.object = vision::dominant_motion(pair.backward, enough_are_sure ? sure : inside)
                        .value_or(vision::AffineMotion::shift(pair.object_guess));
}

/// Every scale is measured in this very frame, so an object that rests gets no evidence from motion.
void compare_motions(const vision::Flow& flow, const vision::Flow& object, const vision::Flow& background,
                     Movement& movement) {
  constexpr float least_scatter = 0.2F;
  constexpr float calm_cells = 1.5F;
  History& trace = movement.carried;
  const cv::Mat1f off_object = distance_between(flow, object);
  const cv::Mat1f off_background = distance_between(flow, background);
  const cv::Mat1b inside = where([](float depth) { return depth > 0; }, trace.depth);
  const cv::Mat1b around =
      where([](float depth, uchar band) { return depth < -2 && band != 0; }, trace.depth, movement.band);
  const float object_scatter = quantile_over(off_object, inside, 0.6) + least_scatter;
  const float background_scatter = quantile_over(off_background, around, 0.6) + least_scatter;
  const float parting = quantile_over(off_background, inside, 0.5);
  const float spread = object_scatter + background_scatter + parting;
  movement.calm = 1 / (1 + square(square(spread / calm_cells)));

  const auto density = [stray = 0.003F / square(spread)](float off, float scatter) {  // Student's t.
    return 1 / square(scatter * (1 + square(off / scatter))) + stray;
  };
  movement.affinity = logarithm(cellwise(
      [=](float from_object, float from_background) {
        return density(from_object, object_scatter) / density(from_background, background_scatter);
      },
      off_object, off_background));

  const float moving = square(parting) / (square(parting) + square(2 * background_scatter));
  const float near = background_scatter + 0.15F * parting;
  movement.left_behind =
      cellwise([=](float off) { return moving / (1 + square(off / near)); }, off_background);
  constexpr float memory = 0.7F;
  trace.oddness = cellwise(
      [=](float oddness, float left_behind, float trust) {
        return trust * (memory * oddness + (1 - memory) * (moving - 2 * left_behind));
      },
      trace.oddness, movement.left_behind, movement.trust);
}

/// Errors of the flow add up, so the anchor fades: fast where it is not trusted, and hardly at all when all
/// is calm.
cv::Mat1f faded(const cv::Mat1f& anchor, const Movement& movement) {
  constexpr float slack = 1.35F;
  constexpr float fading = 0.02F;
  const float most_kept = 1 - fading * (1 - movement.calm);
  return cellwise([=](float side, float trust) { return side * std::min(slack * trust, most_kept); }, anchor,
                  movement.trust);
}

}  // namespace

Movement movement_of(const FramePair& pair, const History& before, float reach) {
  constexpr float least_noise = 2;
  Movement movement;
  History& trace = movement.carried = before.carried(pair.backward);
  movement.band = where([=](float depth) { return depth > -reach; }, trace.depth);
  const cv::Mat1f mismatch = mismatch_under(pair.backward, pair);
  const float noise = quantile_over(mismatch, movement.band, 0.5) + least_noise;
  movement.rim_noise = mean_on_rim(mismatch, trace.depth);
  movement.trust = trust_in(pair, mismatch, noise, trace.depth);

  fit_motions(pair, movement);
  const vision::Flow object = movement.object.flow(pair.before.size());
  const vision::Flow background = movement.background.flow(pair.before.size());
  trace.extent = vision::warp(before.extent, object);
  movement.band =
      where([](uchar near, float extent) { return near != 0 || extent > 0.2F; }, movement.band, trace.extent);
  compare_motions(pair.backward, object, background, movement);
  trace.anchor = faded(trace.anchor, movement);

  // Background that the object hid in the older frame is unexplained too, which tells nothing.
  movement.unexplained =
      cellwise([](float ratio, float depth_behind) { return depth_behind > 0 ? 0 : ratio; },
               logarithm(cellwise(
                   [=](float as_background, float own) { return (as_background + noise) / (own + noise); },
                   mismatch_under(background, pair), mismatch)),
               vision::warp(before.depth, background));
  return movement;
}

cv::Vec2f follow_material(const cv::Vec2f& cell, const vision::AffineMotion& whole, const FramePair& pair,
                          const Movement& movement) {
  constexpr int radius = 4;
  constexpr float clear_depth = 8;  // Nearer to the outline, the flow is a blend with the background's.
  const cv::Rect grid({}, pair.forward.size());
  const cv::Point middle(cvRound(cell[0]), cvRound(cell[1]));
  const cv::Rect around =
      cv::Rect(middle.x - radius, middle.y - radius, 2 * radius + 1, 2 * radius + 1) & grid;
  cv::Vec2f own_motion;
  float total = 2;
  for (int y = around.y; y < around.br().y; ++y) {
    for (int x = around.x; x < around.br().x; ++x) {
      const cv::Point target(cv::Point2f(cv::Vec2f(x, y) + pair.forward(y, x)));
      if (grid.contains(target)) {  // The forward flow is rough, and only leads to the backward one.
        const cv::Vec2f there(target.x, target.y);
        const cv::Vec2f apart = there + pair.backward(target) - cell;
        const float nearness = std::max(1 - apart.dot(apart) / square(radius + 1.F), 0.F);
        const float inwardness = std::clamp(movement.carried.depth(target) / clear_depth, 0.F, 1.F);
        const float weight = square(nearness * square(inwardness) * movement.trust(target));
        own_motion += weight * (pair.backward(target) - whole.at(there));
        total += weight;
      }
    }
  }
  return whole.target_of(cell - own_motion / total);
}

}  // namespace limber::tracking
