#include "trackers/cells/classifier.hpp"

#include <numeric>

#include "core/numbers.hpp"
#include "trackers/cells/features.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {
namespace {

/// The direction in which cells get brighter, if that accounts for much of the light on their outlines.
cv::Vec2f shear_of(const Example& given) {
  constexpr double least_correlation = 0.3;
  cv::Mat1f inside;
  cv::Mat(given.labels != 0).convertTo(inside, CV_32F);
  inside = blurred(given.grid, inside, 1.5);
  cv::Mat1f across;
  cv::Mat1f down;
  cv::Sobel(inside, across, CV_32F, 1, 0);
  cv::Sobel(inside, down, CV_32F, 0, 1);
  cv::Mat1f slope;
  cv::magnitude(across, down, slope);
  // A cell that the frame's edge cuts has an outline on one side only, which the mean light must not pass
  // for.
  const cv::Mat1f light = given.image - given.image.dot(slope) / cv::sum(slope)[0];
  const cv::Vec2d sum(light.dot(across), light.dot(down));
  const double most = std::sqrt(slope.dot(light.mul(light)) * cv::sum(slope)[0] / 2);
  return cv::norm(sum) > least_correlation * most ? cv::Vec2f(cv::normalize(sum)) : cv::Vec2f();
}

/// Pixels to learn from, in random order.
class Samples {
 public:
  Samples(int batches, cv::RNG& random)
      : batches_(batches, {decltype(Perceptron::Batch::features)::Zero(),
                           decltype(Perceptron::Batch::targets)::Zero()}),
        places_(batches * Perceptron::lanes),
        random_(&random) {
    std::iota(places_.begin(), places_.end(), 0);
    cv::randShuffle(places_, 1, &random);
  }

  /// Fills a share of the places that are left. Two fifths go to cells and their surroundings by area, as
  /// many to each cell alike so that small ones are learned, and the rest to the ground and what stands out
  /// of it.
  void add(const Example& example, cv::Size size, const cv::Vec2f& shear, double reach_px, double share) {
    const Features features(example.grid, example.image, size, shear);
    const auto worked = [&](const cv::Mat1f& image) {
      return features.padded(resized(example.grid, image, size));
    };
    cv::Mat1f depth = depths_in(example.grid, example.labels);
    cv::Mat1f smallness(depth.size(), 0);
    for (const Region& region : regions_of(example.labels)) {
      const float deepest = greatest_in(region, depth);
      for (const int voxel : region) {
        depth(voxel) /= deepest;
        smallness(voxel) = 1 / static_cast<float>(region.size());
      }
    }
    depth = worked(depth);
    const cv::Mat1f inside = worked(cv::Mat((example.labels != 0) & 1));
    const cv::Mat1f near =
        local_maxima(features.grid(), inside, cvCeil(reach_px * size.width / example.grid.size.width));
    const cv::Mat1f far = 1 - near;
    const cv::Mat1f light = blurred(features.grid(), worked(example.image), 1);
    const auto as_shares = [](const cv::Mat1f& weights) { return weights / (cv::sum(weights)[0] + 1e-6); };
    cv::Mat1f weights =
        0.4 * as_shares(near) + 0.4 * as_shares(local_maxima(features.grid(), worked(smallness), 1));
    if (example.is_complete) {
      weights += 0.1 * as_shares(far) + 0.06 * as_shares(far.mul(light.mul(light)));
    }
    for (int z = 0; z < example.grid.slices; ++z) {  // The margin has no features of its own.
      cv::rectangle(features.grid().slice(weights, z), cv::Rect({}, features.grid().size), 0);
    }
    const std::size_t end =
        filled_ + static_cast<std::size_t>(share * static_cast<double>(places_.size() - filled_));
    const double per_weight = static_cast<double>(end - filled_) / (cv::sum(weights)[0] + 1e-9);
    double due = random_->uniform(0.0, 1.0);
    for (const int first : features.runs()) {
      std::optional<Perceptron::Block<Perceptron::inputs>> block;
      for (int lane = 0; lane < Perceptron::lanes; ++lane) {
        due += per_weight * weights(first + lane);
        while (due >= 1 && filled_ < end) {
          due -= 1;
          if (!block) {
            block = features.of_run(first);
          }
          const auto [batch, column] = std::div(places_[filled_++], Perceptron::lanes);
          batches_[batch].features.col(column) = block->col(lane);
          batches_[batch].targets.col(column) << inside(first + lane), depth(first + lane);
        }
      }
    }
  }

  /// Places that rounding has left over have no features, and teach nothing.
  [[nodiscard]] std::span<const Perceptron::Batch> batches() const { return batches_; }

 private:
  std::vector<Perceptron::Batch> batches_;
  std::vector<int> places_;
  std::size_t filled_ = 0;
  cv::RNG* random_;
};

constexpr double working_half_width_px = 6.5;  // Of a cell, which the features then span.

cv::Size scaled(cv::Size size, double scale) {
  constexpr int least_side_px = 10;  // Holds a run.
  return {std::max(nearest_int(scale * size.width), least_side_px),
          std::max(nearest_int(scale * size.height), least_side_px)};
}

}  // namespace

Classifier::Classifier(const Example& full)
    : half_width_px_(half_width_px(full.grid, full.labels)), random_(1), perceptron_(random_) {
  constexpr int batches = 1200;
  constexpr int crowds = 6;
  constexpr int steps = 6000;  // Three times as many are no better on later frames.
  reduction_ = std::min(2.5 * working_half_width_px / half_width_px_, 1.0);
  half_width_px_ *= reduction_;
  const cv::Size size = scaled(full.grid.size, reduction_);
  const Example given{full.grid.with_size(size), resized(full.grid, full.image, size),
                      resized(full.grid, full.labels, size), full.is_complete};
  shear_ = shear_of(given);
  Samples samples(batches, random_);
  // The real image counts for more, the more cells it has.
  const double cells = count_of(given.labels);
  for (const double zoom : {1.0, 0.85, 1.15}) {
    samples.add({given.grid, cv::Mat1f(given.image / square(zoom)), given.labels, given.is_complete},
                working_size(given.grid, zoom), shear_, half_width_px_ / 2, 0.3 * cells / (cells + 30));
  }
  for (int left = crowds; left > 0; --left) {
    const Example crowd = crowd_of(given, half_width_px_, shear_ == cv::Vec2f(), random_);
    samples.add(crowd, working_size(crowd.grid), shear_, half_width_px_ / 2, 1.0 / left);
  }
  perceptron_.train(samples.batches(), given.is_complete ? steps : steps / 3, random_);
}

cv::Size Classifier::working_size(const Grid& grid, double zoom) const {
  return scaled(grid.size, zoom * std::min(working_half_width_px / half_width_px_, 1.0));
}

CellMaps Classifier::maps_of(const Grid& grid, const cv::Mat1f& image) const {
  using Run = Eigen::Array<float, 1, Perceptron::lanes>;
  constexpr double smoothing_px = 0.55;  // Each pixel is classified by itself, and so has noise of its own.
  const Grid reduced = grid.with_size(scaled(grid.size, reduction_));
  const cv::Size size = working_size(reduced);
  const Features features(reduced, resized(grid, image, reduced.size), size, shear_);
  cv::Mat1f log_odds(features.grid().stacked());
  cv::Mat1f depth(features.grid().stacked());
  const std::vector<int> runs = features.runs();
  const auto work = [&](const cv::Range& range) {
    for (int run = range.start; run < range.end; ++run) {
      const auto outputs = perceptron_.log_odds(features.of_run(runs[run]));
      Run::Map(&log_odds(runs[run])) = outputs.row(0);
      Run::Map(&depth(runs[run])) = outputs.row(1).array().logistic();
    }
  };
  const int last = static_cast<int>(runs.size()) - 1;  // It overlaps the one before.
  cv::parallel_for_({0, last}, work);
  work({last, last + 1});
  const Grid small = grid.with_size(size);
  const auto full = [&](const cv::Mat1f& map) {
    return resized(small, blurred(small, features.cropped(map), smoothing_px), grid.size);
  };
  return {full(log_odds), full(depth)};
}

}  // namespace limber::cells
