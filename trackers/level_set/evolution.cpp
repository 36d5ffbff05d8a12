#include "trackers/level_set/evolution.hpp"

#include <vector>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"
#include "trackers/level_set/cellwise.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

/// Consecutive cells, numbered row after row.
struct Run {
  int begin;
  int end;
};

/// Short gaps are bridged: going through them is quicker than stopping.
std::vector<Run> runs_of(const cv::Mat1b& band) {
  constexpr int shortest_gap = 16;
  std::vector<Run> runs;
  const uchar* cells = band[0];
  for (int at = 0, end = static_cast<int>(band.total()); at < end; ++at) {
    if (cells[at] != 0) {
      if (runs.empty() || at - runs.back().end >= shortest_gap) {
        runs.push_back({at, at});
      }
      runs.back().end = at + 1;
    }
  }
  return runs;
}

/// What a unit of outline costs between each cell and those after it: little along an edge of the image.
std::vector<float> length_costs(const vision::Planes& image) {
  constexpr float tension = 4.5F;
  constexpr float least_share = 0.05F;
  const int width = image[0].cols;
  const int count = static_cast<int>(image[0].total()) - width;
  std::vector<float> costs(image[0].total());
  for (int channel = 0; channel < 3; ++channel) {
    const float* values = image[channel][0];
    for (int at = 0; at < count; ++at) {
      costs[at] += square(values[at + 1] - values[at]) + square(values[at + width] - values[at]);
    }
  }
  constexpr double share_of_mean = 0.8;
  const auto edge = static_cast<float>(share_of_mean * cv::mean(costs)[0] + 1);
  for (int at = 0; at < count; ++at) {
    costs[at] = tension * (least_share + edge / (edge + costs[at]));
  }
  for (int at = width - 1; at < count; at += width) {
    costs[at] = 0;  // The next cell is on the far side of the window.
  }
  return costs;
}

/// Minimises the weighted total variation of the function plus half its squared distance from the evidence.
/// The zero level of that minimum is the best outline of all, not just the nearest good one (Chambolle 2004),
/// and the steps are those of Chambolle and Pock (2011, algorithm 2).
LIMBER_VECTORISED void minimise(const float* evidence, const float* costs, const std::vector<Run>& runs,
                                cv::Mat1f& function) {
  constexpr int steps = 30;
  const int width = function.cols;
  const std::size_t padded = function.total() + width;
  std::vector<float> store(3 * padded);
  float* flux_x = store.data() + width;
  float* flux_y = flux_x + padded;
  float* ahead = flux_y + function.total();
  float* level = function[0];
  std::copy_n(level, function.total(), ahead);
  float level_step = 1;
  float flux_step = 1 / (8 * level_step);
  for (int step = 0; step < steps; ++step) {
    const float momentum = 1 / std::sqrt(1 + level_step * 0.7F);
    for (const auto [begin, end] : runs) {
#pragma GCC ivdep
      for (int at = begin; at < end; ++at) {
        const float x = flux_x[at] + flux_step * (ahead[at + 1] - ahead[at]);
        const float y = flux_y[at] + flux_step * (ahead[at + width] - ahead[at]);
        const float scale = costs[at] / std::sqrt(std::max(x * x + y * y, square(costs[at]) + 1e-6F));
        flux_x[at] = scale * x;
        flux_y[at] = scale * y;
      }
    }
    const float damping = 1 / (1 + level_step);
    for (const auto [begin, end] : runs) {
#pragma GCC ivdep
      for (int at = begin; at < end; ++at) {
        const float divergence = flux_x[at] - flux_x[at - 1] + flux_y[at] - flux_y[at - width];
        const float next = damping * (level[at] + level_step * (divergence + evidence[at]));
        ahead[at] = next + momentum * (next - level[at]);
        level[at] = next;
      }
    }
    level_step *= momentum;
    flux_step /= momentum;
  }
}

/// The function may jump at the outline, so the slope is taken across it where it passes.
float slope_through(float before, float own, float after) {
  const auto crossing = [=](float other) { return (other > 0) != (own > 0) ? std::abs(other - own) : 0; };
  const float steepest = std::max(crossing(before), crossing(after));
  return steepest > 0 ? steepest : std::abs(after - before) / 2;
}

}  // namespace

cv::Mat1f evolve(const cv::Mat1f& evidence, const vision::Planes& image, const cv::Mat1b& band) {
  cv::Mat1f function = evidence.clone();
  minimise(evidence[0], length_costs(image).data(), runs_of(band), function);
  return function;
}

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

cv::Mat1f depth_inside(const cv::Mat1f& level) {
  const cv::Mat1b inside = level > 0;
  const auto far = static_cast<float>(level.rows + level.cols);
  cv::Mat1f depth;
  cv::Mat1f height;
  cv::distanceTransform(inside, depth, cv::DIST_L2, cv::DIST_MASK_3);
  cv::distanceTransform(~inside, height, cv::DIST_L2, cv::DIST_MASK_3);
  for (int y = 0; y < level.rows; ++y) {
    const float* above = level[std::max(y - 1, 0)];
    const float* row = level[y];
    const float* below = level[std::min(y + 1, level.rows - 1)];
    for (int x = 0; x < level.cols; ++x) {
      float distance = std::min(depth(y, x) + height(y, x), far) - 0.5F;
      if (distance < 0.6F) {  // Beside the outline, which the function places to a fraction of a cell.
        const float across =
            slope_through(row[std::max(x - 1, 0)], row[x], row[std::min(x + 1, level.cols - 1)]);
        distance = std::abs(row[x]) / std::hypot(across, slope_through(above[x], row[x], below[x]));
      }
      depth(y, x) = row[x] > 0 ? distance : -distance;
    }
  }
  return depth;
}

}  // namespace limber::tracking
