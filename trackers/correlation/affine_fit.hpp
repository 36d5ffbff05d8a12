#pragma once

#include "trackers/correlation/grid.hpp"

namespace limber::tracking::dic {

/// The inverse of a small positive definite matrix, by Gauss-Jordan elimination. At these sizes that is
/// several times faster than Eigen's blocked solvers.
template <typename Matrix>
[[nodiscard, gnu::always_inline]] inline Matrix inverse_of_definite(Matrix matrix) {
  for (Eigen::Index pivot = 0; pivot < matrix.rows(); ++pivot) {
    const auto reciprocal = 1 / matrix(pivot, pivot);
    auto column = (matrix.col(pivot) * reciprocal).eval();
    column[pivot] = 1 - reciprocal;
    for (Eigen::Index other = 0; other < matrix.cols(); ++other) {
      matrix.col(other) -= (+matrix(pivot, other)) * column;
    }
    matrix.col(pivot) = -column;
    matrix(pivot, pivot) = reciprocal;
  }
  return matrix;
}

/// The affine warp at one place that best agrees with measurements round it.
class AffineFit {
 public:
  /// Where they say little, it stays within about these of `guess`.
  AffineFit(Warp guess, double shift_spread, double gradient_spread);

  void add(const Eigen::Vector2d& offset, const CellMeasurement& measurement, double weight = 1);

  [[nodiscard]] CellEstimate estimate() const;

 private:
  Warp guess_;
  Eigen::Matrix<double, 6, 6> information_;
  Eigen::Matrix<double, 6, 1> pull_;
};

}  // namespace limber::tracking::dic
