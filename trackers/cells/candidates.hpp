#pragma once

#include "trackers/cells/borders.hpp"

namespace limber::cells {

/// What is compared of a cell from frame to frame. Lengths are in pixels.
struct Appearance {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  Eigen::Matrix3d axes = Eigen::Matrix3d::Zero();  ///< The root of its voxels' covariance.
  double size = 0;                                 ///< The log of its count of voxels,
  double contrast = 0;                             ///< and of its root mean square light.
  double cut_share = 0;  ///< How much of its width the frame's edge cuts through, from 0 to 1.
  double presence = 1;   ///< The mean probability of its voxels,
  double summit = 1;     ///< and their greatest depth.

  /// Of a disc or a ball like it.
  [[nodiscard]] double radius_px() const { return std::sqrt(2 * axes.squaredNorm()); }
};

/// Half of the detections with this presence are cells, as measured against known outlines.
inline constexpr double even_presence = 0.79;

/// Fragments that may together be one cell.
struct Candidate {
  std::vector<int> fragments;
  double cost = 0;  ///< The log odds of the borders within it.
  Appearance appearance;
  double weakest_border = HUGE_VAL;  ///< The least log odds of one round it,
  double inner_border = 0;           ///< and the greatest within it, if that is positive.

  [[nodiscard]] Region region(const std::vector<Region>& all_fragments) const;
};

[[nodiscard]] Appearance joined(const Appearance& one, const Appearance& other);

/// Each fragment, in order, and then those that touch with no sure border between them.
/// `image` has no background. Without `maps` every voxel is sure.
[[nodiscard]] std::vector<Candidate> candidates_of(const Grid& grid, const std::vector<Region>& fragments,
                                                   const Borders& borders, const cv::Mat1f& image,
                                                   const CellMaps& maps);

}  // namespace limber::cells
