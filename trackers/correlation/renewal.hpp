#pragma once

#include "trackers/correlation/matching.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking::dic {

/// Takes the reference's place while a texture that ages or is torn no longer resembles its first image. The
/// error of each renewal stays in later results, so the first image is back as soon as it correlates again.
class Renewal {
 public:
  /// The blocks to compare a frame with, whose cells are at about `warps`.
  [[nodiscard]] const Grid<Block>& blocks_for(const Reference& reference, const SplineImage& image,
                                              Grid<Warp>& warps);

  /// Adds the variances that renewals have left to `estimates`, and renews the blocks if that is due.
  void conclude(const Reference& reference, const SplineImage& image, const Matching& matching,
                Grid<CellEstimate>& estimates);

  void serialise(const Archive& archive, cv::Size cells);

 private:
  Grid<Block> blocks_;                          ///< Empty while the first are in use,
  Grid<Eigen::Matrix<float, 2, 3>> variances_;  ///< like those of their shift and gradient.
  double best_correlation_ = 0;                 ///< That any frame has had with the blocks in use.
};

}  // namespace limber::tracking::dic
