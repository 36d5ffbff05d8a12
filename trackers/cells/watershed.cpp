#include "trackers/cells/watershed.hpp"

#include <map>

#include "core/numbers.hpp"

namespace limber::cells {
namespace {

/// The voxels that are inside, from the highest down.
Region by_falling_height(const cv::Mat1b& inside, const cv::Mat1f& height) {
  constexpr int levels = 1024;
  double highest = 0;
  cv::minMaxLoc(height, nullptr, &highest);
  const double per_height = (levels - 1) / std::max(highest, 1e-9);
  std::vector<Region> by_level(levels);
  for (int voxel = 0; voxel < inside.rows * inside.cols; ++voxel) {
    if (inside(voxel) != 0) {
      by_level[levels - 1 - static_cast<int>(per_height * std::max(height(voxel), 0.0F))].push_back(voxel);
    }
  }
  Region all;
  std::ranges::for_each(by_level,
                        [&](const Region& level) { all.insert(all.end(), level.begin(), level.end()); });
  return all;
}

/// Each voxel joins its highest neighbour. A summit is one with a higher one if `is_one(pass, summit)`. Gives
/// the number of each voxel's region, from 1.
template <typename IsOne>
cv::Mat1i basins_of(const Grid& grid, const cv::Mat1b& inside, const cv::Mat1f& height, IsOne is_one,
                    std::vector<Region>& regions) {
  cv::Mat1i basins(inside.size(), 0);
  std::vector<int> parents{0};
  std::vector<float> summits{0};
  const auto root_of = [&](int basin) {
    while (parents[basin] != basin) {
      basin = parents[basin] = parents[parents[basin]];
    }
    return basin;
  };
  const Region voxels = by_falling_height(inside, height);
  for (const int voxel : voxels) {
    float steepest = -HUGE_VALF;
    int own = 0;
    grid.for_each_neighbour(voxel, [&](int other) {
      if (basins(other) == 0) {
        return;
      }
      const int basin = root_of(basins(other));
      const auto [higher, lower] = std::minmax({basin, own == 0 ? basin : root_of(own)});
      parents[lower] = is_one(height(voxel), summits[lower]) ? higher : lower;
      own = height(other) > steepest ? basin : own;
      steepest = std::max(steepest, height(other));
    });
    if (own == 0) {
      own = parents.emplace_back(static_cast<int>(parents.size()));
      summits.push_back(height(voxel));
    }
    basins(voxel) = own;
  }
  std::vector<int> numbers(parents.size(), 0);
  for (const int voxel : voxels) {
    int& number = numbers[root_of(basins(voxel))];
    if (number == 0) {
      regions.emplace_back();
      number = static_cast<int>(regions.size());
    }
    basins(voxel) = number;
    regions[number - 1].push_back(voxel);
  }
  return basins;
}

/// The number of the region that has each voxel, from 1.
cv::Mat1i numbered(const Grid& grid, const std::vector<Region>& regions) {
  cv::Mat1i numbers(grid.stacked(), 0);
  for (int number = 1; const Region& region : regions) {
    std::ranges::for_each(region, [&](int voxel) { numbers(voxel) = number; });
    ++number;
  }
  return numbers;
}

}  // namespace

std::vector<Region> fragments_of(const Grid& grid, const cv::Mat1b& inside, const cv::Mat1f& depth) {
  // In the depth of a cell, which is 1: less than these is the classifier's noise.
  constexpr float least_valley = 0.06;
  constexpr float least_summit = 0.25;
  std::vector<Region> fragments;
  basins_of(
      grid, inside, depth,
      [](float pass, float summit) { return summit - pass < least_valley || summit < least_summit; },
      fragments);
  return fragments;
}

void cut_between(const Grid& grid, const std::vector<Region>& expected, std::vector<Region>& fragments) {
  constexpr double least_share = 0.4;
  const cv::Mat1i cells = numbered(grid, expected);
  cv::Mat1i owners = numbered(grid, fragments);
  for (int whole = static_cast<int>(fragments.size()); whole > 0; --whole) {
    std::map<int, Region> parts;
    std::ranges::for_each(fragments[whole - 1], [&](int voxel) { parts[cells(voxel)].push_back(voxel); });
    std::erase_if(parts, [&](const auto& part) {
      return part.first == 0 || static_cast<double>(part.second.size()) <
                                    least_share * static_cast<double>(expected[part.first - 1].size());
    });
    if (parts.size() < 2) {
      continue;
    }
    Region front;
    for (const auto& [cell, part] : parts) {
      fragments.emplace_back();
      std::ranges::for_each(part, [&](int voxel) { owners(voxel) = static_cast<int>(fragments.size()); });
      front.insert(front.end(), part.begin(), part.end());
    }
    for (std::size_t next = 0; next < front.size(); ++next) {
      const int voxel = front[next];
      fragments[owners(voxel) - 1].push_back(voxel);
      grid.for_each_neighbour(voxel, [&](int other) {
        if (owners(other) == whole) {
          owners(other) = owners(voxel);
          front.push_back(other);
        }
      });
    }
    std::erase_if(fragments[whole - 1], [&](int voxel) { return owners(voxel) != whole; });
  }
  std::erase_if(fragments, [](const Region& region) { return region.empty(); });
}

cv::Mat1w separated(const Grid& grid, const cv::Mat1b& mask) {
  constexpr float waist_ratio = 0.85;  // Two discs that overlap by half a radius have 0.66.
  std::vector<Region> regions;
  return basins_of(
      grid, mask, blurred(grid, depths_in(grid, cv::Mat1w(mask)), 1),
      [](float pass, float summit) { return pass >= waist_ratio * summit; }, regions);
}

}  // namespace limber::cells
