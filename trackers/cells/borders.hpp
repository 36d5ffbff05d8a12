#pragma once

#include <map>

#include "trackers/cells/grid.hpp"

namespace limber::cells {

/// What an image says of each voxel.
struct CellMaps {
  cv::Mat1f log_odds;  ///< That it is in a cell.
  cv::Mat1f depth;     ///< In that cell, from 0 on the outline to 1 in the middle.
};

/// For fragments that touch, the lower first: the log odds that they are of two cells.
using Borders = std::map<std::pair<int, int>, double>;

/// Tells a border between cells from a fold within one, by logistic regression. How deep a valley that takes
/// differs between smooth cells and ragged ones, so it is learned.
class BorderModel {
 public:
  /// Fits the model to the fragments of an image whose `labels` are known.
  void learn(const Grid& grid, const std::vector<Region>& fragments, const CellMaps& maps,
             const cv::Mat1w& labels);

  [[nodiscard]] Borders borders_of(const Grid& grid, const std::vector<Region>& fragments,
                                   const CellMaps& maps) const;

  using Traits = Eigen::Vector<double, 6>;

 private:
  Traits weights_ = Traits::Zero();
};

}  // namespace limber::cells
