#pragma once

#include "trackers/correlation/matching.hpp"

namespace limber::tracking::dic {

/// Where the displacement jumps: along a crack, a slip line, or the edge of a fold.
class Cracks {
 public:
  Cracks(const Matching& matching, const Grid<CellMeasurement>& measurements);

  /// In samples.
  struct Jump {
    /// How far the faces have moved apart: 0 off a crack, and negative where one has moved over the other.
    float opening = 0;
    Eigen::Vector2f middle = Eigen::Vector2f::Zero();  ///< The mean of their displacements.
  };

  [[nodiscard]] const Jump& at(cv::Point cell) const { return jumps_[cell]; }

  /// Fits each cell near a crack to those on its own side, in place of a fit that has reached across.
  void refit(const Matching& matching, const Grid<CellMeasurement>& measurements,
             Grid<CellEstimate>& field) const;

 private:
  void drop_short_ones();

  Grid<Jump> jumps_;
};

}  // namespace limber::tracking::dic
