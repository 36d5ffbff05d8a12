#include "trackers/cells/borders.hpp"

#include <Eigen/Cholesky>

#include "core/numbers.hpp"

namespace limber::cells {
namespace {

using Traits = BorderModel::Traits;

/// Each is about 0 where a border is in doubt, and varies by about 1.
std::map<std::pair<int, int>, Traits> traits_of(const Grid& grid, const std::vector<Region>& fragments,
                                                const CellMaps& maps) {
  struct Border {
    float pass = 0;
    Mean depth;
    Mean log_odds;
    double length = 0;
  };
  cv::Mat1i owners(grid.stacked(), -1);
  std::vector<float> summits(fragments.size(), 1e-3);
  std::map<std::pair<int, int>, Border> borders;
  for (int own = 0; own < std::ssize(fragments); ++own) {
    for (const int voxel : fragments[own]) {
      owners(voxel) = own;
      summits[own] = std::max(summits[own], maps.depth(voxel));
      grid.for_each_neighbour(voxel, [&](int other) {
        if (owners(other) >= 0 && owners(other) != own) {
          Border& border = borders[{owners(other), own}];
          border.pass = std::max(border.pass, std::min(maps.depth(voxel), maps.depth(other)));
          border.depth.add(maps.depth(voxel));
          border.log_odds.add(maps.log_odds(voxel));
          ++border.length;
        }
      });
    }
  }
  std::map<std::pair<int, int>, Traits> all;
  for (const auto& [pair, border] : borders) {
    const double summit = std::min(summits[pair.first], summits[pair.second]);
    const auto size =
        static_cast<double>(std::min(fragments[pair.first].size(), fragments[pair.second].size()));
    all[pair] << 1, 5 * (0.75 - border.pass / summit), 5 * std::min(summit - 0.65, 0.0),
        5 * (0.35 - border.depth.value()), 1.5 - border.length / std::pow(size, 1 - 1.0 / grid.dimensions()),
        1 - std::log1p(std::abs(border.log_odds.value()));
  }
  return all;
}

}  // namespace

void BorderModel::learn(const Grid& grid, const std::vector<Region>& fragments, const CellMaps& maps,
                        const cv::Mat1w& labels) {
  constexpr int newton_steps = 30;
  // Before any example, a border is a deep valley between summits that are not low. It counts as two
  // examples.
  const Traits prior(1, 3, 2, 1, 0, 0);
  constexpr double prior_weight = 0.5;
  constexpr double damping = 0.05;
  std::vector<std::pair<Traits, bool>> examples;
  std::vector<int> cells;
  for (const Region& region : fragments) {
    std::vector<int> under;
    std::ranges::transform(region, std::back_inserter(under), [&](int voxel) { return labels(voxel); });
    cells.push_back(quantile(under, 0.5));  // It is the majority, if there is one.
  }
  for (const auto& [pair, traits] : traits_of(grid, fragments, maps)) {
    if (cells[pair.first] != 0 && cells[pair.second] != 0) {
      examples.emplace_back(traits, cells[pair.first] != cells[pair.second]);
    }
  }
  weights_ = prior;
  for (int step = 0; step < newton_steps; ++step) {
    Traits slope = prior_weight * (weights_ - prior);
    Eigen::Matrix<double, 6, 6> curvature = prior_weight * decltype(curvature)::Identity();
    for (const auto& [traits, is_border] : examples) {
      const double probability = 1 / (1 + std::exp(-weights_.dot(traits)));
      slope += (probability - static_cast<double>(is_border)) * traits;
      curvature += (probability * (1 - probability) + damping) * traits * traits.transpose();
    }
    weights_ -= curvature.ldlt().solve(slope);
  }
}

Borders BorderModel::borders_of(const Grid& grid, const std::vector<Region>& fragments,
                                const CellMaps& maps) const {
  constexpr double least_odds = -5;  // Cells that press on each other may show no border at all.
  Borders borders;
  for (const auto& [pair, traits] : traits_of(grid, fragments, maps)) {
    borders[pair] = std::max(weights_.dot(traits), least_odds);
  }
  return borders;
}

}  // namespace limber::cells
