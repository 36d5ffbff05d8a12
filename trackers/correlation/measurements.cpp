#include "trackers/correlation/measurements.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <numbers>

#include "core/numbers.hpp"

namespace limber::tracking::dic {
namespace {

/// One matched cell, in the light of the window round it.
struct CellResidual {
  Eigen::Vector2d pull = Eigen::Vector2d::Zero();
  double window_residual = 0;  ///< A mean square, like the next.
  double own_residual = 0;
  double own_offset = 0;  ///< The mean of its own residual.
};

Grid<CellResidual> residuals_of(const Matching& matching) {
  Grid<CellResidual> residuals(matching.size());
  for_each_in(residuals.all(), [&](cv::Point centre) {
    if (!matching.is_matched(centre)) {
      return;
    }
    PairSums window;
    for_each_in(residuals.around(centre, window_reach_cells), [&](cv::Point cell) {
      if (matching.is_matched(cell)) {
        window.sums += matching.comparison(cell).pair.sums;
      }
    });
    const Likeness likeness(window);
    const Comparison& own = matching.comparison(centre);
    residuals[centre] = {matching.block(centre).pull(own, likeness), likeness.residual(),
                         likeness.residual_in(own.pair), likeness.offset_in(own.pair)};
  });
  return residuals;
}

/// The sums over the matched cells of a window.
struct WindowTexture {
  WindowTexture(const Matching& matching, const Grid<CellResidual>& residuals, cv::Point centre) {
    for_each_in(residuals.around(centre, window_reach_cells), [&](cv::Point cell) {
      if (matching.is_matched(cell)) {
        count += cell_side * cell_side;
        structure += matching.block(cell).structure();
        slope += matching.block(cell).slope_sum();
        pull += residuals[cell].pull;
      }
    });
    inverse = (structure + least_residual * Eigen::Matrix2d::Identity()).inverse();
  }

  /// How much of its slopes is texture, in each direction. The rest is noise of this variance, or even
  /// shading, and would pass for information.
  [[nodiscard]] Eigen::Matrix2d texture_share(double noise) const {
    Eigen::Matrix2d texture =
        structure - count * noise * Eigen::Matrix2d::Identity() - slope * slope.transpose() / count;
    if (texture.determinant() < 0 || texture.trace() < 0) {
      const auto solver = Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d>().computeDirect(texture);
      texture = solver.eigenvectors() * solver.eigenvalues().cwiseMax(0).asDiagonal() *
                solver.eigenvectors().transpose();
    }
    return texture * inverse;
  }

  double count = 0;
  Eigen::Matrix2d structure = Eigen::Matrix2d::Zero();
  Eigen::Matrix2d inverse;
  Eigen::Vector2d slope = Eigen::Vector2d::Zero();
  Eigen::Vector2d pull = Eigen::Vector2d::Zero();
};

}  // namespace

Measurements::Measurements(const Matching& matching) : cells(matching.size()) {
  constexpr double pooled_share = 0.25;  // A window has too few samples to tell its own noise alone.
  constexpr double spoiled = 3;          // A cell with so many times its window's residual has its own noise.
  constexpr double median_of_two_squares = 2 * std::numbers::ln2;  // Of normal numbers.
  // In white noise: the variance of a sum of pulls over that of independent ones, and the median square of a
  // cell's mean residual over its variance.
  constexpr double shared_between_cells = 1.9;
  constexpr double white_offset_share = 0.09;

  const Grid<CellResidual> residuals = residuals_of(matching);
  const double typical = matching.typical_residual();
  std::vector<double> surprises;
  std::vector<double> offset_shares;
  for_each_in(cells.all(), [&](cv::Point cell) {
    if (!matching.is_matched(cell)) {
      return;
    }
    const auto& [pull, window_residual, own_residual, own_offset] = residuals[cell];
    const Eigen::Matrix2d structure = matching.block(cell).structure();
    const WindowTexture window(matching, residuals, cell);
    // What a step of the whole window would mend is no noise. As such it would hide the very need for it.
    const Eigen::Vector2d step = window.inverse * window.pull;
    const double left = std::max(window_residual - step.dot(window.pull) / window.count, least_residual);
    const double own_left = own_residual - step.dot(2 * pull - structure * step) / square(cell_side);
    const double noise = std::max(std::lerp(left, typical, pooled_share), own_left / spoiled);
    // Half of the residual is the reference's noise, which is as great in a spline's slope as in its value.
    const Eigen::Matrix2d share = window.texture_share(std::min(left, typical) / 2);
    cells[cell] =
        in_image(share * structure * share.transpose() / noise, share * pull / noise, matching.warp(cell));
    if ((cell.x + cell.y) % 2 == 0 && structure.determinant() > 0) {
      const Eigen::Vector2d rest = pull - structure * step;
      surprises.push_back(rest.dot(structure.inverse() * rest) / noise);
      offset_shares.push_back(square(own_offset) /
                              std::max(own_residual - square(own_offset), least_residual));
    }
  });
  // Neighbouring samples share noise, by as much as the pulls exceed what independent ones would give.
  const double excess =
      shared_between_cells * std::max(quantile(surprises, 0.5) / median_of_two_squares, 1.0);
  for (CellMeasurement& measurement : cells.values()) {
    measurement = {measurement.information / excess, measurement.weighted / excess};
  }
  coarseness = std::clamp(quantile(offset_shares, 0.5) / white_offset_share, 1.0, 2.0);
}

}  // namespace limber::tracking::dic
