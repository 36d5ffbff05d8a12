#pragma once

#include "trackers/cells/grid.hpp"

namespace limber::cells {

/// Cuts the voxels that are `inside` along the valleys of `depth` (Meyer and Beucher 1990), finely enough
/// that no fragment lies in two cells which show a border.
[[nodiscard]] std::vector<Region> fragments_of(const Grid& grid, const cv::Mat1b& inside,
                                               const cv::Mat1f& depth);

/// Cuts each fragment that holds the better part of several `expected` cells between those.
void cut_between(const Grid& grid, const std::vector<Region>& expected, std::vector<Region>& fragments);

/// A mask's pieces, each with a label, and cut apart where they have a waist.
[[nodiscard]] cv::Mat1w separated(const Grid& grid, const cv::Mat1b& mask);

}  // namespace limber::cells
