#include "trackers/level_set/region.hpp"

#include <opencv2/imgproc.hpp>

#include "trackers/level_set/cellwise.hpp"
#include "trackers/level_set/evidence.hpp"
#include "trackers/level_set/evolution.hpp"

namespace limber {
namespace {

cv::Rect widened(const cv::Rect& box, float margin) {
  const int pixels = static_cast<int>(margin);
  return {box.x - pixels, box.y - pixels, box.width + 2 * pixels, box.height + 2 * pixels};
}

cv::Mat1b above(const cv::Mat1f& map, float threshold) {
  return where([=](float value) { return value > threshold; }, map);
}

/// The share of each cell that the non-zero pixels cover.
cv::Mat1f coverage(const cv::Mat& pixels, const Window& window) {
  cv::Mat1f shares;
  pixels.convertTo(shares, CV_32F, 1.0 / 255);
  cv::resize(shares, shares, window.cells(), 0, 0, cv::INTER_AREA);
  return shares;
}

/// A level-set function that is positive on the cells which the mask covers, without the steps of its pixels.
cv::Mat1f level_of(const cv::Mat1f& covered) {
  double most = 0;
  cv::minMaxIdx(covered, nullptr, &most);
  cv::Mat1f smooth;
  cv::GaussianBlur(covered, smooth, {5, 5}, 1);
  return cellwise(
      [half = static_cast<float>(most / 2)](float share, float around) {
        return share > half ? std::max(around - half, 0.05F) : std::min(around - half, -0.05F);
      },
      covered, smooth);
}

Sighting sighting_of(const Mask& mask) {
  const cv::Moments moments = cv::moments(mask.pixels, true);
  return {static_cast<float>(moments.m00),
          mask.box,
          cv::Vec2f(mask.box.x + moments.m10 / moments.m00, mask.box.y + moments.m01 / moments.m00),
          {}};
}

}  // namespace

Region::Region(const Shot& shot, const Mask& mask, const cv::Mat1w& labels)
    : before_(mask.box, mask.frame), now_(before_) {
  adopt(shot, mask, labels);
}

void Region::adopt(const Shot& shot, const Mask& mask, const cv::Mat1w& labels) {
  presence_.marked(sighting_of(mask));
  now_ = Window(widened(mask.box, reach_px()), mask.frame);
  cv::Mat1b pixels = cv::Mat1b::zeros(now_.box().size());
  mask.pixels.copyTo(pixels(mask.box - now_.box().tl()));
  level_ = level_of(coverage(pixels, now_));
  const cv::Mat1b foreign = above(coverage((labels(now_.box()) != 0) & ~pixels, now_), 0.5F);
  movement_.carried = Trace::marked(depth_inside(level_));
  const float reach = reach_px() / now_.cell_px();
  appearance_.anchor(
      traits_of(now_.read(shot.picture, shot.image), now_.to_cell(presence_.centre()),
                presence_.radius_px() / now_.cell_px()),
      above(level_, 0),
      where([=](float depth, uchar taken) { return depth < 0 && depth > -reach && taken == 0; },
            movement_.carried.depth, foreign));
  move_on(shot, foreign);
}

void Region::propose(const Shot& shot, Laps& laps) {
  look(shot, laps);
  const float reach = reach_px() / now_.cell_px();
  const bool is_sought = presence_.frames_missed() > 0;
  movement_ = movement_of(pair_, trace_, is_sought ? std::numeric_limits<float>::max() : reach);
  const cv::Mat1f evidence =
      is_sought ? evidence_of_return(movement_, likeness_) : evidence_of(movement_, likeness_, reach);
  laps.end("weigh");
  level_ = evolve(evidence, pair_.now, movement_.band);
  const cv::Rect cells = cv::boundingRect(above(level_, 0));
  claim_ = cells.empty() ? cv::Rect() : now_.to_pixels(cells);
  laps.end("evolve");
}

void Region::settle(const Shot& shot, const cv::Mat1f& rivals) {
  cv::Mat1b foreign(level_.size(), 0);
  if (!rivals.empty()) {
    level_ = cellwise([](float own, float rival) { return own - std::max(rival, 0.F); }, level_, rivals);
    foreign = where([](float own, float rival) { return rival > 0 && own <= 0; }, level_, rivals);
  }
  const Sighting found = sighting();
  Trace& trace = movement_.carried;
  if (presence_.believes(found)) {
    presence_.seen(found);
  } else {
    presence_.missed(now_.frame());
    level_ = cv::Mat1f(level_.size(), -1);
    trace.anchor = cv::Mat1f(level_.size(), 0.F);
  }
  constexpr float fading = 0.85F;
  trace.depth = depth_inside(level_);
  trace.belief = cellwise([](float level) { return saturated(level / 4); }, level_);
  trace.extent = cellwise([=](float level, float extent) { return level > 0 ? 1 : fading * extent; }, level_,
                          trace.extent);
  background_step_px_ =
      presence_.centre() - before_.to_pixel(movement_.background.source_of(now_.to_cell(presence_.centre())));
  if (presence_.status() == Status::tracked) {
    learn(foreign);
  }
  move_on(shot, foreign);
}

void Region::hide() {
  level_ = cv::Mat1f(level_.size(), -1);
}

std::optional<cv::Vec2f> Region::follow_flow(const cv::Vec2f& pixel) const {
  // At the outline the flow is a blend with the background's, so it is read a little way in.
  constexpr float safe_depth = 2;
  cv::Vec2f cell = before_.to_cell(pixel);
  const auto depth_at = [&](float x, float y) { return sample(trace_.depth, cell + cv::Vec2f(x, y)); };
  const cv::Vec2f inwards((depth_at(1, 0) - depth_at(-1, 0)) / 2, (depth_at(0, 1) - depth_at(0, -1)) / 2);
  const float depth = depth_at(0, 0);
  if (depth < -safe_depth || !before_.box().contains(cv::Point2f(pixel))) {
    return std::nullopt;
  }
  cell += inwards * std::max(safe_depth - depth, 0.F);
  cv::Vec2f next = cell + sample(pair_.forward, cell);
  for (int round = 0; round < 3; ++round) {  // The backward flow is the finer one.
    next = cell - sample(pair_.backward, next);
  }
  if (sample(movement_.trust, next) < 0.3F || sample(level_, next) <= 0) {
    return std::nullopt;
  }
  return pixel + now_.to_pixel(next) - before_.to_pixel(cell);
}

cv::Vec2f Region::follow(const cv::Vec2f& pixel) const {
  if (const auto by_flow = follow_flow(pixel)) {
    return *by_flow;
  }
  if (presence_.confidence() < 0.5F ||
      claim_.empty()) {  // Too little shows to tell how the whole turns or grows.
    return pixel + presence_.step_px();
  }
  const cv::Vec2f cell = before_.to_cell(pixel);
  return now_.to_pixel(cell - movement_.object.at(cell - movement_.object.at(cell)));
}

float Region::depth_px(const cv::Vec2f& pixel) const {
  return sample(trace_.depth, before_.to_cell(pixel)) * before_.cell_px();
}

float Region::reach_px() const {
  return 0.7F * presence_.radius_px() + 12;
}

void Region::look(const Shot& shot, Laps& laps) {
  now_ = before_.moved(presence_.step_px());
  const float cell_px = now_.cell_px();
  const cv::Vec2f shift = cv::Point2f(now_.box().tl() - before_.box().tl());
  const LooksPyramid pyramid = pyramid_of(now_.read(shot.picture, shot.image));
  pair_ = {pyramid_.front(),
           planes_of(pyramid.front()),
           {},
           {},
           (shift - presence_.step_px()) / cell_px,
           (shift - background_step_px_) / cell_px};
  const auto flow_back = [&] {
    pair_.backward = optical_flow(pyramid, pyramid_, std::array{pair_.background_guess, pair_.object_guess});
  };
  const auto flow_forward_and_classify = [&] {
    pair_.forward =
        optical_flow(pyramid_, pyramid, std::array{-pair_.background_guess, -pair_.object_guess}, 1);
    traits_ = traits_of(pyramid.front(), now_.to_cell(presence_.centre() + presence_.step_px()),
                        presence_.radius_px() / cell_px);
    const float wanted_depth = presence_.frames_missed() > 0
                                   ? std::numeric_limits<float>::lowest()
                                   : -1.2F * reach_px() / cell_px - cv::norm(pair_.object_guess);
    likeness_ = appearance_.log_odds(traits_, above(trace_.depth, wanted_depth));
  };
  cv::parallel_for_(cv::Range(0, 2), [&](const cv::Range& jobs) {
    for (int job = jobs.start; job < jobs.end; ++job) {
      job == 0 ? flow_back() : flow_forward_and_classify();
    }
  });
  laps.end("look");
}

Sighting Region::sighting() const {
  const cv::Mat1b inside = above(level_, 0);
  const cv::Moments moments = cv::moments(inside, true);
  if (moments.m00 == 0) {
    return {};
  }
  const cv::Vec2f centre(moments.m10 / moments.m00, moments.m01 / moments.m00);
  return {static_cast<float>(moments.m00) * square(now_.cell_px()),
          now_.to_pixels(cv::boundingRect(inside)),
          now_.to_pixel(centre),
          now_.to_pixel(centre) - before_.to_pixel(movement_.object.source_of(centre)),
          static_cast<float>(cv::countNonZero(inside & above(likeness_, 0)) / moments.m00),
          static_cast<float>(cv::mean(movement_.trust, inside)[0])};
}

/// Only from cells that are beyond doubt. What moves against the background may be a part that was missed.
void Region::learn(const cv::Mat1b& foreign) {
  constexpr float sure = 1;
  constexpr float margin = 0.5F;
  constexpr float odd = 0.25F;
  constexpr float dull = 9;
  const float reach = reach_px() / now_.cell_px();
  const Trace& trace = movement_.carried;
  appearance_.refresh(traits_,
                      where([=](float level, float depth,
                                float oddness) { return level > sure && depth > margin && oddness > -dull; },
                            level_, trace.depth, trace.oddness),
                      where(
                          [=](float level, float depth, float oddness, uchar taken) {
                            return level < -sure && depth < -margin && depth > -reach && oddness < odd &&
                                   taken == 0;
                          },
                          level_, trace.depth, trace.oddness, foreign));
}

/// Keeps what the next frame needs, in a window that fits the object as it is now.
void Region::move_on(const Shot& shot, const cv::Mat1b& foreign) {
  Trace& trace = movement_.carried;
  if (cv::countNonZero(foreign) >
      0) {  // Other objects may look just like this one, up to their blurred rims.
    cv::Mat1b rims;
    cv::dilate(foreign, rims, cv::Mat1b::ones(5, 5));
    trace.anchor =
        cellwise([](float anchor, uchar rim, float depth) { return rim != 0 && depth < -2 ? -1 : anchor; },
                 trace.anchor, rims, trace.depth);
  }
  const int missed = presence_.frames_missed();
  const float search = std::min(1 + 0.2F * static_cast<float>(missed), 6.F);
  const cv::Rect box =
      missed > 0 ? presence_.expected_box() : now_.to_pixels(cv::boundingRect(above(trace.extent, 0.6F)));
  before_ = Window(widened(box, search * reach_px()), now_.frame());
  pyramid_ = pyramid_of(before_.read(shot.picture, shot.image));
  trace_ = trace.moved(now_, before_);
}

}  // namespace limber
