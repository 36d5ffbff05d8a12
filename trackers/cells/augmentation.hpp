#pragma once

#include "trackers/cells/grid.hpp"

namespace limber::cells {

/// An image without its background, in units of a cell's contrast, and the cells in it.
struct Example {
  Grid grid;
  cv::Mat1f image;
  cv::Mat1w labels;
  bool is_complete = true;  ///< Whether all of its cells are labelled.
};

/// A made-up image of the cells of `given`, which shows what one frame seldom does: cells that are crowded
/// together, dim or bright, small or stretched, and rounded up to divide. They are cut out with their halos
/// and added together (Ghiasi et al. 2021, *Simple copy-paste*). Cells that seem lit from one side must not
/// be turned. They lie on its ground, with its debris.
[[nodiscard]] Example crowd_of(const Example& given, double half_width_px, bool may_turn, cv::RNG& random);

}  // namespace limber::cells
