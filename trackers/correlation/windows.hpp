#pragma once

#include <array>

#include "trackers/correlation/grid.hpp"

namespace limber::tracking::dic {

/// The terms of a quadratic are 1, x, y, xx, xy and yy, with x and y in units of a lattice's spacing.
constexpr int terms = 6;
using TermMatrix = Eigen::Matrix<double, terms, terms>;
using Quadratics = Eigen::Matrix<double, terms, 2>;  ///< One for each component of the displacement.

/// A window's weight is (1 - (x / reach)^2)^3 along each axis, whose standard deviation is a third of that.
constexpr double window_reach = 1.5;  // In spacings.

/// The weighted normal equations for the quadratics round one node.
struct NormalEquations {
  std::array<TermMatrix, 3> information;  ///< Its blocks uu, uv and vv.
  Quadratics weighted;
  double mean_weight = 0;  ///< The right side's covariance is about the information times this. 0 if empty.

  [[nodiscard]] Quadratics pull_on(const Quadratics& values) const;
};

/// Sums measurements in separable windows round the nodes of a lattice, whose first lies on the first cell.
class Windows {
 public:
  /// It works on what `base`, the warp of the first cell, leaves of the displacement, so that floats suffice.
  Windows(const Grid<CellMeasurement>& measurements, const Warp& base);

  /// `spacing` is in cells.
  void lay(double spacing, int node_columns);

  /// It is fastest row by row.
  [[nodiscard]] NormalEquations at(cv::Point node);

  using Entries = std::array<float, 8>;  ///< uu, uv, vv, u and v, in one vector register.
  using Tap = std::array<float, 6>;      ///< A weight times each power of the offset up to 4, and squared.
  using Column = std::array<Entries, 6>;

 private:
  struct Span {
    int first = 0;
    std::vector<Tap> taps;
  };
  [[nodiscard]] Span span_of(int node, int cells) const;

  Grid<Entries> entries_;
  double spacing_ = 1;
  std::vector<Span> across_;
  std::vector<Column> columns_;  ///< Each summed over the window of
  int row_ = -1;                 ///< this row of nodes.
};

}  // namespace limber::tracking::dic
