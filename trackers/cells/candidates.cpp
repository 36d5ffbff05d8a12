#include "trackers/cells/candidates.hpp"

#include <Eigen/Eigenvalues>
#include <set>

#include "core/numbers.hpp"

namespace limber::cells {
namespace {

/// Sums over voxels, which add up over fragments.
struct Sums {
  Sums() = default;
  Sums(const Grid& grid, const Region& region, const cv::Mat1f& image, const CellMaps& maps) {
    const cv::Rect inner(1, 1, grid.size.width - 2, grid.size.height - 2);
    for (const int voxel : region) {
      const auto [x, y, z] = grid.place_of(voxel);
      const Eigen::Vector4d place(x, y, z * grid.spacing_px, 1);
      moments.noalias() += place * place.transpose();
      others += Eigen::Vector3d(square(image(voxel)), static_cast<double>(!inner.contains({x, y})),
                                maps.depth.empty() ? 1 : 1 / (1 + std::exp(-maps.log_odds(voxel))));
      summit = maps.depth.empty() ? 1 : std::max(summit, maps.depth(voxel));
    }
  }

  [[nodiscard]] Appearance appearance(const Grid& grid) const {
    constexpr double within_a_pixel = 1.0 / 12;
    const double count = moments(3, 3);
    const Eigen::Vector3d centre = moments.topRightCorner<3, 1>() / count;
    Eigen::Matrix3d covariance = moments.topLeftCorner<3, 3>() / count - centre * centre.transpose();
    covariance.diagonal() +=
        within_a_pixel * Eigen::Vector3d(1, 1, grid.slices > 1 ? square(grid.spacing_px) : 1e-3);
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    return {centre,
            solver.computeDirect(covariance).operatorSqrt(),
            std::log(count),
            std::log(others[0] / count + 1e-12) / 2,
            std::min(others[1] / std::pow(count, 1 - 1.0 / grid.dimensions()), 1.0),
            others[2] / count,
            summit};
  }

  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  Eigen::Vector3d others = Eigen::Vector3d::Zero();  ///< Squared light, voxels on the edge, and probability.
  float summit = 0;
};

}  // namespace

Region Candidate::region(const std::vector<Region>& all_fragments) const {
  Region all;
  for (const int fragment : fragments) {
    all.insert(all.end(), all_fragments[fragment].begin(), all_fragments[fragment].end());
  }
  return all;
}

Appearance joined(const Appearance& one, const Appearance& other) {
  const double share = 1 / (1 + std::exp(one.size - other.size));  // The other's.
  const Eigen::Vector3d apart = other.centre - one.centre;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect((1 - share) * one.axes * one.axes + share * other.axes * other.axes +
                       share * (1 - share) * apart * apart.transpose());
  return {one.centre + share * apart, solver.operatorSqrt(), one.size - std::log1p(-share),
          std::lerp(one.contrast, other.contrast, share), std::max(one.cut_share, other.cut_share)};
}

std::vector<Candidate> candidates_of(const Grid& grid, const std::vector<Region>& fragments,
                                     const Borders& borders, const cv::Mat1f& image, const CellMaps& maps) {
  constexpr double sure_odds = 10;
  constexpr std::size_t widest_search = 3;  // Beyond so many fragments, only the likeliest next one is tried.
  constexpr std::size_t most_fragments = 12;
  std::vector<std::map<int, double>> neighbours(fragments.size());
  for (const auto& [pair, odds] : borders) {
    neighbours[pair.first][pair.second] = neighbours[pair.second][pair.first] = odds;
  }
  std::vector<Sums> sums;
  std::vector<Candidate> candidates;
  for (const Region& region : fragments) {
    candidates.push_back({{static_cast<int>(sums.size())}, 0, {}});
    sums.emplace_back(grid, region, image, maps);
  }
  std::set<std::vector<int>> known;
  for (std::size_t next = 0; next < candidates.size(); ++next) {
    const Candidate seed = candidates[next];
    Sums all;
    std::map<int, double> beside;  // The weakest border to each.
    for (const int fragment : seed.fragments) {
      all.moments += sums[fragment].moments;
      all.others += sums[fragment].others;
      all.summit = std::max(all.summit, sums[fragment].summit);
      for (const auto& [other, odds] : neighbours[fragment]) {
        if (odds < sure_odds && !std::ranges::binary_search(seed.fragments, other)) {
          beside[other] = std::min(beside.try_emplace(other, odds).first->second, odds);
        }
      }
    }
    candidates[next].appearance = all.appearance(grid);
    // One only, though several tie on a flat image, or every subset would be tried.
    const auto likeliest = std::ranges::min_element(beside, {}, [](const auto& each) { return each.second; });
    if (!beside.empty()) {
      candidates[next].weakest_border = likeliest->second;
    }
    for (const auto& [other, odds] : beside) {
      const bool is_tried = seed.fragments.size() < widest_search || (odds < 0 && other == likeliest->first);
      std::vector<int> grown = seed.fragments;
      grown.insert(std::ranges::upper_bound(grown, other), other);
      if (is_tried && seed.cost + odds < sure_odds && grown.size() <= most_fragments &&
          known.insert(grown).second) {
        candidates.push_back({grown, seed.cost + odds, {}, HUGE_VAL, std::max(seed.inner_border, odds)});
      }
    }
  }
  return candidates;
}

}  // namespace limber::cells
