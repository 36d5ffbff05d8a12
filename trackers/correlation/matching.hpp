#pragma once

#include "trackers/correlation/reference.hpp"

namespace limber::tracking::dic {

constexpr int window_reach_cells = 1;    ///< Of the windows in which light is taken to be even.
constexpr double least_residual = 0.02;  ///< In square counts: what rounding leaves.
/// In samples. A fit that is half as far off still correlates, so a smaller jump shows as a band of strain.
constexpr double least_jump = 1.5;

/// Takes what a cell says of a step along the reference to its displacement in the image.
[[nodiscard]] CellMeasurement in_image(const Eigen::Matrix2d& information, const Eigen::Vector2d& pull,
                                       const Warp& warp);

/// One frame beside the reference: where each cell is taken to be, and whether the frame bears that out.
class Matching {
 public:
  /// All that it is given must outlive it. `blocks` are the reference's own, or renewed ones.
  Matching(const Reference& reference, const Grid<Block>& blocks, const SplineImage& image,
           Grid<Warp>& warps);

  /// Reads the image where the warps now have the cells. A cell is matched if it lies in any window that
  /// correlates, so one that an edge or a crack spoils does not take its neighbours with it.
  void compare();

  /// Seeks the cells that are not matched, as subsets that start from their neighbours, the surest first
  /// (reliability-guided tracking; Pan, Applied Optics 2009). Then compares again.
  void grow();

  [[nodiscard]] cv::Size size() const { return comparisons_.size(); }
  [[nodiscard]] const Block& block(cv::Point cell) const { return (*blocks_)[cell]; }
  [[nodiscard]] const Warp& warp(cv::Point cell) const { return (*warps_)[cell]; }
  [[nodiscard]] const Comparison& comparison(cv::Point cell) const { return comparisons_[cell]; }
  /// What the trapezoid rule, which is exact for a quadratic field, leaves of the step between two cells.
  [[nodiscard]] Eigen::Vector2d jump_between(cv::Point from, cv::Point to) const;

  [[nodiscard]] bool is_matched(cv::Point cell) const { return correlations_[cell] > 0; }
  [[nodiscard]] float correlation(cv::Point cell) const { return correlations_[cell]; }
  [[nodiscard]] double matched_share() const { return matched_share_; }  ///< Of the cells with texture.
  [[nodiscard]] double typical_residual() const { return typical_residual_; }
  [[nodiscard]] double typical_correlation() const { return typical_correlation_; }

 private:
  struct SubsetFit {
    Warp warp;
    double correlation = 0;
  };

  [[nodiscard]] Comparison compare(cv::Point cell, const Warp& warp) const;
  [[nodiscard]] double tolerance_of(const Likeness& window) const;  ///< For its residual.
  [[nodiscard]] bool correlates(const Likeness& window) const;
  [[nodiscard]] std::optional<SubsetFit> find_subset(cv::Point centre, int reach, const Warp& guess) const;
  void judge();
  void drop_islands();

  const Reference* reference_;
  const Grid<Block>* blocks_;
  const SplineImage* image_;
  Grid<Warp>* warps_;
  Grid<Comparison> comparisons_;
  Grid<float> correlations_;  ///< Of each cell's best window, or 0 if none correlates.
  double typical_residual_ = 0;
  double typical_correlation_ = 0;
  double matched_share_ = 0;
};

}  // namespace limber::tracking::dic
