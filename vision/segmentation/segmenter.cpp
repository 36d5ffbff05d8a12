#include "vision/segmentation/segmenter.hpp"

#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "core/vectorise.hpp"
#include "vision/depth/survey.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/segmentation/tube_filter.hpp"

namespace limber::vision {
namespace {

constexpr int cell_px = DepthRanges::cell_px;
constexpr int rim_px = 3;  // Depth is smeared about this far beyond an outline.
constexpr float nowhere = std::numeric_limits<float>::infinity();

constexpr float flush_noises = 2.5F;

/// One row of a cell, which the processor handles at once.
using Row = float __attribute__((vector_size(cell_px * sizeof(float))));

[[gnu::always_inline]] inline bool any_above(const Row& row, float limit) {
  bool found = false;
  for (int i = 0; i < cell_px; ++i) {
    found = found || row[i] > limit;
  }
  return found;
}

[[gnu::always_inline]] inline void store_bytes(const Row& row, std::uint8_t* destination) {
  using Ints = int __attribute__((vector_size(cell_px * sizeof(int))));
  using Bytes = std::uint8_t __attribute__((vector_size(cell_px)));
  const Bytes bytes = __builtin_convertvector(__builtin_convertvector(row, Ints), Bytes);
  std::memcpy(destination, &bytes, sizeof(Bytes));
}

float share_of(const cv::Mat& condition, const cv::Mat1b& where) {
  return std::clamp(static_cast<float>(cv::mean(condition, where)[0] / 255), 0.02F, 0.98F);
}

/// Writes the depths of a run of pixels as a camera sees them that has moved. At the pixel i the depth is
/// multiplied by `move[0] + i move[1]`, and `move[2]` is added; and the table's inverse depth is `table[0] +
/// i table[1]`.
LIMBER_VECTORISED void carry_run(std::span<const float> before, const Eigen::Vector3f& move,
                                 const Eigen::Vector2f& table, float noise_per_m, float* __restrict after) {
  for (int i = 0; i < std::ssize(before); ++i) {
    const float inverse = table[0] + static_cast<float>(i) * table[1];
    const float table_m = (inverse > 0 ? 1.F : 0.F) / (std::abs(inverse) + 1e-6F);
    const float depth_m = before[i] * (move[0] + static_cast<float>(i) * move[1]) + move[2];
    // The table is known better than any copy of a copy.
    const float margin =
        std::min({before[i], depth_m, std::abs(depth_m - table_m) - 3 * noise_per_m * square(depth_m)});
    after[i] = margin > 0 ? depth_m : table_m;
  }
}

DepthRanges ranges_of(const Expectation& expected) {
  DepthRanges ranges(expected.depth.size());
  for (int v = expected.box.y; v < expected.box.br().y; v += 2) {
    const float* depths = expected.depth[v];
    for (int u = expected.box.x + v / 2 % 2; u < expected.box.br().x; u += 2) {
      if (depths[u] < nowhere) {
        ranges.add({u, v}, depths[u]);
      }
    }
  }
  return ranges;
}

}  // namespace

Segmenter::Segmenter(const Observation& first, const cv::Mat1b& mask, const std::optional<Plane>& table)
    : by_colour_(ColourBins::count), background_depth_(first.depth.clone()) {
  const cv::Mat1b rim = widened(mask, rim_px);
  const cv::Mat1b around = widened(mask, 10 * rim_px);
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
      const bool on_table = depth > 0 && table_depth > 0 && table_depth - depth < 1.7F * flush_noises * noise;
      const bool is_clutter =
          around(v, u) != 0 && rim(v, u) == 0 && depth > 0 && depth < behind_object && !on_table;
      flush(v, u) = on_table ? 255 : 0;

      if (rim(v, u) != 0 || is_clutter || depth == 0 || std::abs(table_depth - depth) < 3 * noise) {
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
  by_missing_depth_ = {missing, std::max(share_of(first.depth == 0, around & ~mask), missing), missing / 2};
  if (first.is_cut_out) {
    by_missing_depth_.object /= 4;
    by_missing_depth_.clutter /= 4;
  }
}

void Segmenter::update_colours() {
  object_colours_.learn();
  background_colours_.learn();
  clutter_colours_.learn();
  weigh_colours();
}

void Segmenter::weigh_colours() {
  // Neighbouring pixels share their colour errors, so a colour's evidence is only partly believed.
  const auto believed = [](const ColourHistogram& colours, int bin, float unforeseen) {
    return std::sqrt(colours.density()(bin) + unforeseen);
  };
  for (int bin = 0; bin < ColourBins::count; ++bin) {
    by_colour_[bin] = {believed(object_colours_, bin, 0.0005F), believed(background_colours_, bin, 0.002F),
                       believed(clutter_colours_, bin, 0.5F)};
  }
}

void Segmenter::segment(Observation& frame, const Expectation& expected) {
  if (expected.is_sheet && !frame.color.empty()) {
    constexpr float of_any_sheet =
        0.4F;  // However it lay at first, a part of it may come to show flat on the table.
    flush_share_ = std::max(flush_share_, of_any_sheet);
  }
  const DepthRanges exact = ranges_of(expected);
  segment_within(frame, expected, exact.widened(expected.error_m, frame),
                 exact.widened(expected.reach_m, frame));
}

void Segmenter::survey(Observation& frame, double radius_m) {
  const cv::Size size = frame.depth.size();
  const cv::Mat1f row(1, size.width, nowhere);
  const cv::Mat1f scenery = background_depth_.clone();  // It is learned only where the object is expected.
  segment_within(frame, {.depth = row, .box = {}, .radius_m = radius_m}, DepthRanges(size),
                 DepthRanges(size, {0, nowhere}));
  background_depth_ = scenery;
}

void Segmenter::segment_within(Observation& frame, const Expectation& expected, const DepthRanges& near,
                               const DepthRanges& far) {
  frame.object = cv::Mat1b(frame.size());
  frame.background = cv::Mat1b(frame.size());
  std::fill_n(frame.object.data, frame.object.total(), 0);
  std::fill_n(frame.background.data, frame.background.total(), 255);
  frame.region = {};
  for (int index = 0; index < far.size().area(); ++index) {
    const cv::Point cell(index % far.size().width, index / far.size().width);
    // The last cells overlap their neighbours, so that all are whole.
    const cv::Point corner(std::min(cell.x * cell_px, frame.depth.cols - cell_px),
                           std::min(cell.y * cell_px, frame.depth.rows - cell_px));
    if (!far.at(cell).empty() && segment_cell(frame, expected.depth, corner, near.at(cell), far.at(cell))) {
      frame.region |= cv::Rect(corner, cv::Size(cell_px, cell_px));
    }
  }
  if (!frame.given_mask.empty()) {
    frame.given_mask.copyTo(frame.object);
    frame.background.setTo(0, frame.given_mask);
    frame.region = cv::boundingRect(frame.given_mask);
  } else if (expected.radius_m > 0 && frame.color.empty() && !frame.is_cut_out && !frame.region.empty()) {
    keep_tube(frame, expected.radius_m);
  }
  frame.blank_ignored();
}

LIMBER_VECTORISED bool Segmenter::segment_cell(Observation& frame, const cv::Mat1f& expected,
                                               cv::Point corner, DepthRange near, DepthRange far) {
  // The odds of each explanation of a depth, against 1 for a background that is where it was.
  constexpr float on_surface = 2;
  constexpr float nearby = 0.5F;
  constexpr float within_reach = 0.15F;
  constexpr float on_model_without_depth = 0.8F;
  constexpr float out_of_reach = 0.001F;
  constexpr float clutter_odds = 0.06F;

  constexpr float background_moved = 0.01F;
  constexpr float background_unknown = 0.1F;
  const float raised_share = std::max(1 - flush_share_, 0.5F);
  const float may_be_object = frame.given_mask.empty() ? 1 : 0;

  const Row zero{};
  Row most_object = zero;
  Row least_background = zero + 255;
  // Most cells are plain background, which two of their rows show.
  for (const int offset : {1, 5, 0, 2, 3, 4, 6, 7}) {
    if (offset == 0 && !any_above(255 - least_background, 40)) {
      return false;
    }
    const cv::Point start = corner + cv::Point(0, offset);
    Row depth;
    Row model;
    Row scenery;
    std::memcpy(&depth, &frame.depth(start), sizeof(Row));
    std::memcpy(&model, &expected(std::min(start.y, expected.rows - 1), start.x), sizeof(Row));
    std::memcpy(&scenery, &background_depth_(start), sizeof(Row));
    // The processor cannot foresee so many rows at once, and would spend most of its time waiting for them.
    const cv::Point ahead(std::min(start.x + 4 * cell_px, frame.depth.cols - 1), start.y);
    __builtin_prefetch(&frame.depth(ahead));
    __builtin_prefetch(&expected(std::min(ahead.y, expected.rows - 1), ahead.x));
    __builtin_prefetch(&background_depth_(ahead));

    const Row noise = static_cast<float>(frame.noise_per_m) * depth * depth + 1e-9F;
    const Row raised = (scenery > depth ? scenery - depth : zero) / (flush_noises * noise);
    const Row flush = scenery > 0 ? 1 / (1 + raised * raised * raised * raised) : zero;
    Row fit = depth >= far.nearest && depth <= far.farthest ? zero + within_reach : zero + out_of_reach;
    fit = depth >= near.nearest && depth <= near.farthest ? zero + nearby : fit;
    fit = depth - model < 3 * noise && model - depth < 3 * noise ? zero + on_surface : fit;
    const Row fit_without_depth =
        model < nowhere ? zero + on_model_without_depth : zero + (near.empty() ? within_reach : nearby);

    Row object = depth > 0 ? fit * (raised_share + flush * (flush_share_ - raised_share))
                           : fit_without_depth * by_missing_depth_.object;
    Row background = scenery > 0 ? background_moved + flush : zero + background_unknown;
    background =
        depth > 0 ? (1 - by_missing_depth_.background) * background : zero + by_missing_depth_.background;
    Row clutter = depth > 0 ? clutter_odds * (1 - 0.9F * flush) : zero + by_missing_depth_.clutter;
    if (!frame.color.empty()) {
      const cv::Vec3b* colours = &frame.color(start);
      __builtin_prefetch(&frame.color(ahead));
      Row as_object;
      Row as_background;
      Row as_clutter;
#pragma GCC unroll 8
      for (int i = 0; i < cell_px; ++i) {
        const Likelihoods& colour = by_colour_[bins_.of(colours[i])];
        as_object[i] = colour.object;
        as_background[i] = colour.background;
        as_clutter[i] = colour.clutter;
      }
      object *= as_object;
      background *= as_background;
      clutter *= as_clutter;
    }
    object *= may_be_object;
    const Row scale = 255 / (object + background + clutter);
    object *= scale;
    background *= scale;
    most_object = object > most_object ? object : most_object;
    least_background = background < least_background ? background : least_background;
    store_bytes(object, &frame.object(start));
    store_bytes(background, &frame.background(start));

    scenery += depth > 0 && scenery > 0 && background > 200 && flush > 0.5F ? 0.1F * (depth - scenery) : zero;
    scenery = depth > far.farthest || (scenery > 0 && depth > scenery + 5 * noise) ? depth : scenery;
    std::memcpy(&background_depth_(start), &scenery, sizeof(Row));
  }
  return any_above(most_object, Observation::likely - 1);
}

/// Neighbouring pixels move alike, so each run of them is taken from where its middle was.
void Segmenter::follow_camera(const Observation& frame, const Eigen::Isometry3d& motion,
                              const std::optional<Plane>& table) {
  constexpr int run_px = 32;
  const Camera& camera = frame.camera;
  const Eigen::Isometry3d back = motion.inverse();
  const cv::Mat1f before = std::exchange(background_depth_, cv::Mat1f(frame.size()));
  const Eigen::Vector3d ahead = motion.linear().row(2);
  const Eigen::Vector3d slope =
      table ? Eigen::Vector3d(table->normal / table->offset_m) : Eigen::Vector3d::Zero();
  const std::array<float, run_px> unknown{};
  const int length = std::min(run_px, before.cols);
  for (int top = 0; top < before.rows; top += cell_px) {
    for (int start = 0; start < before.cols; start += length) {
      const int u = std::min(start, before.cols - length);
      const Eigen::Vector2d middle(u + length / 2, std::min(top + cell_px / 2, before.rows - 1));
      // A rough depth is enough to tell where the pixels were.
      const double known_m = before(nearest_pixel(middle));
      const double guess_m = known_m > 0 ? known_m : table ? depth_of(*table, camera, middle) : 0;
      const Eigen::Vector2d source = camera.project(back * camera.back_project(middle, guess_m));
      const cv::Point shift = nearest_pixel(source - middle);
      for (int v = top; v < std::min(top + cell_px, before.rows); ++v) {
        const cv::Point from = cv::Point(u, v) + shift;
        carry_run(
            {guess_m > 0 && frame.bounds().contains(from) && from.x + length <= before.cols ? &before(from)
                                                                                            : unknown.data(),
             static_cast<std::size_t>(length)},
            Eigen::Vector3d(ahead.dot(camera.back_project(Eigen::Vector2d(from.x, from.y), 1)),
                            ahead.x() / camera.fx, motion.translation().z())
                .cast<float>(),
            Eigen::Vector2d(slope.dot(camera.back_project(Eigen::Vector2d(u, v), 1)), slope.x() / camera.fx)
                .cast<float>(),
            static_cast<float>(frame.noise_per_m), &background_depth_(v, u));
      }
    }
  }
}

void Segmenter::learn(const Observation& frame, const Expectation& found) {
  constexpr int frames_between_updates = 6;
  constexpr int stride = 5;

  if (frame.color.empty()) {
    return;
  }
  const DepthRanges near = ranges_of(found).widened(found.error_m, frame);
  const int shift = frames_learned_ % stride;
  const cv::Rect around = grown(found.box, 4 * cell_px) & frame.bounds();
  for (int v = around.y + shift; v < around.br().y; v += stride) {
    for (int u = around.x + shift; u < around.br().x; u += stride) {
      const float depth = frame.depth(v, u);
      const DepthRange range = near.at({u / cell_px, v / cell_px});
      const int bin = bins_.of(frame.color(v, u));
      if (frame.object(v, u) >= Observation::likely) {
        // A model that has slid onto a gripper must not teach its colour.
        if (std::abs(depth - found.depth(v, u)) < 3 * frame.depth_noise_m(depth) &&
            clutter_colours_.density()(bin) < std::max(object_colours_.density()(bin), 1.F)) {
          object_colours_.count(bin);
        }
      } else if (frame.background(v, u) >= Observation::likely) {
        // Far from the object nothing was classified, so the depth must agree too.
        // What a cover has left, and looks like a rope, may be more of it.
        const float behind_m = depth - background_depth_(v, u);
        const double noise_m = 4 * frame.depth_noise_m(depth);
        const bool may_be_object =
            found.radius_m > 0 && background_depth_(v, u) > 0 && behind_m > noise_m &&
            object_colours_.density()(bin) > std::max(background_colours_.density()(bin), 1.F);
        if (found.depth(v, u) == nowhere && behind_m >= -noise_m && !may_be_object) {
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

void Segmenter::serialise(const Archive& archive) {
  object_colours_.serialise(archive / "object");
  background_colours_.serialise(archive / "background");
  clutter_colours_.serialise(archive / "clutter");
  archive.hint("background_depth_m", background_depth_);
  archive.hint("frames_learned", frames_learned_);
  archive.require(frames_learned_ >= 0, "frames_learned");
  if (archive.is_read()) {
    weigh_colours();
  }
}

}  // namespace limber::vision
