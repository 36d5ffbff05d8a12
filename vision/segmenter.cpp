#include "vision/segmenter.hpp"

#include <limits>
#include <opencv2/imgproc.hpp>

#include "core/tune.hpp"
#include "vision/survey.hpp"

namespace limber {
namespace {

constexpr int cell_px = 8;
constexpr int rim_px = 3;  // Depth is smeared about this far beyond an outline.
constexpr float nowhere = std::numeric_limits<float>::infinity();

cv::Mat1b dilated(const cv::Mat1b& mask, int radius_px) {
  cv::Mat1b result;
  cv::dilate(mask, result, cv::Mat1b::ones(2 * radius_px + 1, 2 * radius_px + 1));
  return result;
}

/// 1 for a depth on or behind the background, falling to 0 for one well in front of it.
float flushness(float depth, float background, float noise) {
  return 1 / (1 + square(square(std::max(background - depth, 0.F) / (2.5F * noise))));
}

float share_of(const cv::Mat& condition, const cv::Mat1b& where) {
  return std::clamp(static_cast<float>(cv::mean(condition, where)[0] / 255), 0.02F, 0.98F);
}

}  // namespace

struct Segmenter::DepthRange {
  float nearest;
  float farthest;

  [[nodiscard]] bool empty() const { return nearest > farthest; }
  [[nodiscard]] bool holds(float depth) const { return depth >= nearest && depth <= farthest; }
};

/// The depths that the object may have in each cell of a coarse grid.
struct Segmenter::DepthRanges {
  cv::Mat1f nearest;
  cv::Mat1f farthest;

  static DepthRanges of(const Expectation& expected) {
    const cv::Size size((expected.depth.cols + cell_px - 1) / cell_px,
                        (expected.depth.rows + cell_px - 1) / cell_px);
    DepthRanges ranges{cv::Mat1f(size, nowhere), cv::Mat1f(size, -nowhere)};
    for (int v = expected.box.y; v < expected.box.br().y; ++v) {
      float* nearest_row = ranges.nearest[v / cell_px];
      float* farthest_row = ranges.farthest[v / cell_px];
      const float* depths = expected.depth[v];
      for (int u = expected.box.x; u < expected.box.br().x; ++u) {
        if (depths[u] < nowhere) {
          nearest_row[u / cell_px] = std::min(nearest_row[u / cell_px], depths[u]);
          farthest_row[u / cell_px] = std::max(farthest_row[u / cell_px], depths[u]);
        }
      }
    }
    return ranges;
  }

  [[nodiscard]] DepthRanges widened(double margin_m, const Observation& frame) const {
    double distance_m = 0;
    cv::minMaxLoc(farthest, nullptr, &distance_m);
    distance_m = std::max(distance_m, 1e-3);
    const int cells =
        std::min(nearest_int(margin_m / frame.pixel_size_m(distance_m) / cell_px) + 1, nearest.cols);
    const cv::Mat1b square = cv::Mat1b::ones(2 * cells + 1, 2 * cells + 1);
    DepthRanges wider;
    cv::erode(nearest, wider.nearest, square);
    cv::dilate(farthest, wider.farthest, square);
    wider.nearest -= margin_m + 3 * frame.depth_noise_m(distance_m);
    wider.farthest += margin_m + 3 * frame.depth_noise_m(distance_m);
    return wider;
  }

  [[nodiscard]] DepthRange at(int row, int column) const {
    return {nearest(row, column), farthest(row, column)};
  }
};

Segmenter::Segmenter(const Observation& first, const cv::Mat1b& mask, const std::optional<Plane>& table)
    : by_colour_(ColourBins::count), background_depth_(first.depth.clone()) {
  const cv::Mat1b rim = dilated(mask, rim_px);
  const cv::Mat1b around = dilated(mask, 10 * rim_px);
  std::vector<float> depths = depths_under(mask, first.depth);
  const float behind_object = 1.05F * quantile(depths, 0.95);

  // Whatever stands off the table near the object is more likely to move than to be scenery.
  cv::Mat1b flush(mask.size(), 0);
  for (int v = 0; v < mask.rows; ++v) {
    for (int u = 0; u < mask.cols; ++u) {
      const float depth = first.depth(v, u);
      const auto table_depth =
          static_cast<float>(table ? depth_of(*table, first.camera, Eigen::Vector2d(u, v)) : 0);
      const auto noise = static_cast<float>(first.depth_noise_m(depth));
      const bool on_table = depth > 0 && table_depth > 0 && flushness(depth, table_depth, noise) > 0.1F;
      const bool is_clutter =
          around(v, u) != 0 && rim(v, u) == 0 && depth > 0 && depth < behind_object && !on_table;
      flush(v, u) = on_table ? 255 : 0;
      if (rim(v, u) != 0 || is_clutter || depth == 0) {
        background_depth_(v, u) = table_depth;
      }
      if (!first.color.empty() && (mask(v, u) != 0 || depth > 0 || !table || rim(v, u) != 0)) {
        (mask(v, u) != 0 ? object_colours_
         : is_clutter    ? clutter_colours_
                         : background_colours_)
            .count(bins_.of(first.color(v, u)));
      }
    }
  }
  update_colours();

  flush_share_ = share_of(flush, mask & (first.depth > 0));
  const float missing = std::max(share_of(first.depth == 0, mask), 0.1F);
  by_missing_depth_ = {missing, std::max(share_of(first.depth == 0, around & ~mask), missing), missing};
  if (by_missing_depth_.background > 0.9F) {
    by_missing_depth_.object /= 4;  // The recording was cut out beforehand: no depth means no object.
    by_missing_depth_.clutter /= 4;
  }
}

void Segmenter::update_colours() {
  object_colours_.learn();
  background_colours_.learn();
  clutter_colours_.learn();
  // Neighbouring pixels share their colour errors, so a colour's evidence is only partly believed.
  const auto believed = [](const ColourHistogram& colours, int bin, float unforeseen) {
    return std::sqrt(colours.density()(bin) + unforeseen);
  };
  for (int bin = 0; bin < ColourBins::count; ++bin) {
    by_colour_[bin] = {believed(object_colours_, bin, TUNE(fO, 0.002)),
                       believed(background_colours_, bin, 0.002F), believed(clutter_colours_, bin, 0.5F)};
  }
}

void Segmenter::segment(Observation& frame, const Expectation& expected) {
  const DepthRanges exact = DepthRanges::of(expected);
  const DepthRanges near = exact.widened(expected.error_m, frame);
  const DepthRanges far = exact.widened(expected.reach_m, frame);
  frame.object.create(frame.depth.size());
  frame.background.create(frame.depth.size());
  frame.object = 0;
  frame.background = 255;
  frame.region = {};
  for (int row = 0; row < far.nearest.rows; ++row) {
    for (int column = 0; column < far.nearest.cols; ++column) {
      if (!far.at(row, column).empty()) {
        const cv::Rect cell = cv::Rect(column * cell_px, row * cell_px, cell_px, cell_px) & frame.bounds();
        segment_cell(frame, expected.depth, cell, near.at(row, column), far.at(row, column));
        frame.region |= cell;
      }
    }
  }
  if (!frame.given_mask.empty()) {
    frame.given_mask.copyTo(frame.object);
    frame.background.setTo(0, frame.given_mask);
    frame.region = cv::boundingRect(frame.given_mask);
  }
}

void Segmenter::segment_cell(Observation& frame, const cv::Mat1f& expected, const cv::Rect& cell,
                             DepthRange near, DepthRange far) {
  // The odds of the object, against 1 for the background, by how well a depth fits the expectation.
  const float on_surface = TUNE(sOn, 2);
  const float nearby = TUNE(sNear, 0.5);
  const float within_reach = TUNE(sFar, 0.15);
  const float out_of_reach = 0.001F;
  const float clutter_odds = TUNE(sC, 0.06);
  const float background_moved = TUNE(sB, 0.01);
  const float raised_share = std::max(1 - flush_share_, 0.5F);
  const auto noise_per_m = static_cast<float>(frame.noise_per_m);
  const float depth_known = 1 - by_missing_depth_.background;
  const bool has_colour = !frame.color.empty();
  const bool is_given = !frame.given_mask.empty();

  for (int v = cell.y; v < cell.br().y; ++v) {
    for (int u = cell.x; u < cell.br().x; ++u) {
      const float depth = frame.depth(v, u);
      const float noise = noise_per_m * square(depth);
      float& scenery = background_depth_(v, u);
      Likelihoods odds = by_missing_depth_;
      float flush = 0;
      if (depth > 0) {
        flush = scenery > 0 ? flushness(depth, scenery, noise) : 0;
        const float fit = std::abs(depth - expected(v, u)) < 3 * noise ? on_surface
                          : near.holds(depth)                          ? nearby
                          : far.holds(depth)                           ? within_reach
                                                                       : out_of_reach;
        odds = {fit * (raised_share + flush * (flush_share_ - raised_share)),
                depth_known * (scenery > 0 ? background_moved + flush : 0.1F),
                clutter_odds * (1 - 0.9F * flush)};
      } else {
        odds.object *= expected(v, u) < nowhere ? on_surface : near.empty() ? within_reach : nearby;
        odds.clutter *= TUNE(sCm, 0.5);
      }
      if (has_colour) {
        const Likelihoods& colour = by_colour_[bins_.of(frame.color(v, u))];
        odds = {odds.object * colour.object, odds.background * colour.background,
                odds.clutter * colour.clutter};
      }
      odds.object = is_given ? 0 : odds.object;
      const float scale = 255 / (odds.object + odds.background + odds.clutter);
      frame.object(v, u) = static_cast<std::uint8_t>(scale * odds.object);
      frame.background(v, u) = static_cast<std::uint8_t>(scale * odds.background);

      if (depth > far.farthest || (scenery > 0 && depth > scenery + 5 * noise)) {
        scenery = depth;
      }
    }
  }
}

void Segmenter::learn(const Observation& frame, const Expectation& found) {
  constexpr int frames_between_updates = 6;
  constexpr int stride = 3;
  if (frame.color.empty()) {
    return;
  }
  const DepthRanges near = DepthRanges::of(found).widened(found.error_m, frame);
  const int shift = frames_learned_ % stride;
  for (int v = frame.region.y + shift; v < frame.region.br().y; v += stride) {
    for (int u = frame.region.x + shift; u < frame.region.br().x; u += stride) {
      const float depth = frame.depth(v, u);
      const DepthRange range = near.at(v / cell_px, u / cell_px);
      const int bin = bins_.of(frame.color(v, u));
      if (frame.object(v, u) >= Observation::likely) {
        if (std::abs(depth - found.depth(v, u)) < 3 * frame.depth_noise_m(depth)) {
          object_colours_.count(bin);
        }
      } else if (frame.background(v, u) >= Observation::likely) {
        if (found.depth(v, u) == nowhere && background_depth_(v, u) * 0.9F <= depth) {
          background_colours_.count(bin);
        }
      } else if (depth > 0 && (range.empty() || depth < range.nearest)) {
        clutter_colours_.count(bin);
      }
    }
  }
  if (++frames_learned_ % frames_between_updates == 0) {
    update_colours();
  }
}

}  // namespace limber
