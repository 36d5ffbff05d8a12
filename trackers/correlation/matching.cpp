#include "trackers/correlation/matching.hpp"

#include <Eigen/LU>
#include <queue>

#include "core/numbers.hpp"
#include "trackers/correlation/affine_fit.hpp"

namespace limber::tracking::dic {
namespace {

constexpr int fewest_window_samples = 4 * cell_side * cell_side;
constexpr double least_correlation = 0.5;  // Below this, chance explains a window.

std::array<cv::Point, 4> steps_to_neighbours() {
  return {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
}

}  // namespace

CellMeasurement in_image(const Eigen::Matrix2d& information, const Eigen::Vector2d& pull, const Warp& warp) {
  const Eigen::Matrix2d back = warp.deformation().inverse();
  const Eigen::Matrix2d moved = back.transpose() * information * back;
  return {moved, moved * warp.shift + back.transpose() * pull};
}

Matching::Matching(const Reference& reference, const Grid<Block>& blocks, const SplineImage& image,
                   Grid<Warp>& warps)
    : reference_(&reference), blocks_(&blocks), image_(&image), warps_(&warps), comparisons_(blocks.size()) {
  compare();
}

Comparison Matching::compare(cv::Point cell, const Warp& warp) const {
  constexpr double least_area = 0.05;  // Relative to the first. Less is seen edge-on, or from behind.
  const Block& block = (*blocks_)[cell];
  const auto seen = block.is_empty() || warp.deformation().determinant() < least_area
                        ? std::nullopt
                        : image_->read(reference_->centre_of(cell) + warp.shift, warp.deformation());
  return seen ? block.compare(*seen) : Comparison();
}

void Matching::compare() {
  for_each_in(comparisons_.all(),
              [&](cv::Point cell) { comparisons_[cell] = compare(cell, (*warps_)[cell]); });
  judge();
}

double Matching::tolerance_of(const Likeness& window) const {
  constexpr double noisier = 3;           // Than most, as a sensor is where it is bright.
  constexpr double contrast_share = 0.2;  // Without noise, that is a correlation of 0.9.
  return noisier * typical_residual_ + contrast_share * window.variance;
}

bool Matching::correlates(const Likeness& window) const {
  return window.correlation > least_correlation && window.residual() < tolerance_of(window);
}

void Matching::judge() {
  constexpr double cell_scatter = 2.5;  // One cell's residual varies more than a window's.
  std::vector<std::pair<cv::Point, Likeness>> windows;
  std::vector<double> residuals;
  std::vector<double> correlations;
  for_each_in(comparisons_.all(), [&](cv::Point centre) {
    PairSums window;
    for_each_in(comparisons_.around(centre, window_reach_cells),
                [&](cv::Point cell) { window.sums += comparisons_[cell].pair.sums; });
    if (const Likeness likeness(window);
        window.count() >= fewest_window_samples && likeness.correlation > least_correlation) {
      windows.emplace_back(centre, likeness);
      if ((centre.x + centre.y) % 4 == 0) {
        residuals.push_back(likeness.residual());
        correlations.push_back(likeness.correlation);
      }
    }
  });
  typical_residual_ = quantile(residuals, 0.4) + least_residual;
  typical_correlation_ = quantile(correlations, 0.5);
  correlations_ = Grid<float>(comparisons_.size());
  for (const auto& [centre, likeness] : windows) {
    if (correlates(likeness)) {
      for_each_in(comparisons_.around(centre, window_reach_cells), [&, &window = likeness](cv::Point cell) {
        if (const PairSums& own = comparisons_[cell].pair;
            own.count() > 0 && window.residual_in(own) < cell_scatter * tolerance_of(window)) {
          correlations_[cell] = std::max(correlations_[cell], static_cast<float>(window.correlation));
        }
      });
    }
  }
  drop_islands();
}

Eigen::Vector2d Matching::jump_between(cv::Point from, cv::Point to) const {
  return warp(to).shift - warp(from).shift -
         (warp(from).gradient + warp(to).gradient) * offset_between(from, to) / 2;
}

/// Among many windows some correlate by chance, but not many that fit together.
void Matching::drop_islands() {
  constexpr double fewest_cells = 40;  // Those of four windows.
  const auto textured = static_cast<double>(
      std::ranges::count_if(blocks_->values(), [](const Block& block) { return !block.is_empty(); }));
  Grid<std::uint8_t> is_reached(size());
  std::vector<cv::Point> island;
  double matched = 0;
  for_each_in(is_reached.all(), [&](cv::Point seed) {
    if (!is_matched(seed) || std::exchange(is_reached[seed], 1) != 0) {
      return;
    }
    island = {seed};
    for (std::size_t next = 0; next < island.size(); ++next) {
      for (const cv::Point step : steps_to_neighbours()) {
        const cv::Point cell = island[next] + step;
        if (is_reached.all().contains(cell) && is_reached[cell] == 0 && is_matched(cell) &&
            jump_between(island[next], cell).squaredNorm() < square(least_jump)) {
          is_reached[cell] = 1;
          island.push_back(cell);
        }
      }
    }
    if (const auto area = static_cast<double>(island.size()); area >= std::min(fewest_cells, textured / 2)) {
      matched += area;
    } else {
      std::ranges::for_each(island, [&](cv::Point cell) { correlations_[cell] = 0; });
    }
  });
  matched_share_ = matched / std::max(textured, 1.0);
}

std::optional<Matching::SubsetFit> Matching::find_subset(cv::Point centre, int reach,
                                                         const Warp& guess) const {
  constexpr int most_steps = 6;
  constexpr double samples_per_independent = 4;
  constexpr double still = 0.05;  // In samples, like the next.
  const double farthest = 1.0 + reach;
  constexpr double gradient_step = 0.03;  // By about this a gradient changes from one cell to the next.
  const cv::Rect box = comparisons_.around(centre, reach);
  std::array<Comparison, 25> comparisons;
  Warp warp = guess;
  for (int step = 0; step < most_steps && (warp.shift - guess.shift).norm() < farthest; ++step) {
    PairSums window;
    for_each_in(box, [&, index = 0](cv::Point cell) mutable {
      comparisons[index] = compare(cell, warp.extended(offset_between(centre, cell)));
      window.sums += comparisons[index++].pair.sums;
    });
    const Likeness likeness(window);
    if (window.count() < fewest_window_samples ||
        likeness.correlation < (step == 0 ? 0 : least_correlation / 2)) {
      break;
    }
    const double weight = 1 / (samples_per_independent * likeness.residual() + typical_residual_);
    AffineFit fit({warp.shift, guess.gradient}, 1, gradient_step);
    for_each_in(box, [&, index = 0](cv::Point cell) mutable {
      if (const Comparison& comparison = comparisons[index++]; comparison.pair.count() > 0) {
        const Block& block = (*blocks_)[cell];
        const Eigen::Vector2d offset = offset_between(centre, cell);
        fit.add(offset, in_image(block.structure(), block.pull(comparison, likeness), warp.extended(offset)),
                weight);
      }
    });
    const Warp last = std::exchange(warp, fit.estimate().warp);
    if ((warp.shift - last.shift).norm() < still || step + 1 == most_steps) {
      return correlates(likeness) ? std::optional<SubsetFit>({warp, likeness.correlation}) : std::nullopt;
    }
  }
  return std::nullopt;
}

void Matching::grow() {
  constexpr int most_tries = 2;
  constexpr int seed_stride = 6;  // In cells.
  struct Source {
    float correlation;
    cv::Point cell;
    bool operator<(const Source& other) const { return correlation < other.correlation; }
  };
  Grid<Warp>& warps = *warps_;
  Grid<std::uint8_t> tries(warps.size());
  std::priority_queue<Source> sources;
  const auto is_sought = [&](cv::Point cell) {
    return warps.all().contains(cell) && !is_matched(cell) && !(*blocks_)[cell].is_empty() &&
           tries[cell] < most_tries;
  };
  const auto seek = [&](cv::Point centre, int reach, const Warp& guess) {
    ++tries[centre];
    if (const auto found = find_subset(centre, reach, guess)) {
      for_each_in(warps.around(centre, window_reach_cells), [&](cv::Point cell) {
        if (!is_matched(cell) && !(*blocks_)[cell].is_empty()) {
          warps[cell] = found->warp.extended(offset_between(centre, cell));
          comparisons_[cell] = compare(cell, warps[cell]);
          correlations_[cell] = static_cast<float>(found->correlation);
          sources.push({correlations_[cell], cell});
        }
      });
    }
  };
  const std::array<cv::Point, 4> steps = steps_to_neighbours();
  const auto spread = [&] {
    while (!sources.empty()) {
      const cv::Point from = sources.top().cell;
      sources.pop();
      for (const cv::Point step : steps) {
        if (is_sought(from + step)) {
          seek(from + step, window_reach_cells, warps[from].extended(offset_between({}, step)));
        }
      }
    }
  };
  for_each_in(warps.all(), [&](cv::Point cell) {
    if (is_matched(cell) &&
        std::ranges::any_of(steps, [&](cv::Point step) { return is_sought(cell + step); })) {
      sources.push({correlations_[cell], cell});
    }
  });
  spread();
  // A piece that no matched cell touches starts from its own guess, with a larger subset.
  for_each_in(warps.all(), [&](cv::Point cell) {
    if (cell.x % seed_stride == seed_stride / 2 && cell.y % seed_stride == seed_stride / 2 &&
        is_sought(cell)) {
      seek(cell, 2 * window_reach_cells, Warp(warps[cell]));
      spread();
    }
  });
  judge();
}

}  // namespace limber::tracking::dic
