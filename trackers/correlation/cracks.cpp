#include "trackers/correlation/cracks.hpp"

#include <Eigen/LU>

#include "core/numbers.hpp"
#include "trackers/correlation/affine_fit.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking::dic {
namespace {

/// Whether the few cells from `face` on could tell such a jump. Along an edge or a stripe, a subset slides.
bool is_sure_of(const Eigen::Vector2d& jump, const Grid<CellMeasurement>& measurements, cv::Point face,
                cv::Point inwards) {
  constexpr double least_significance = 8;  // In standard deviations, of the least jump.
  Eigen::Matrix2d information = 1e-9 * Eigen::Matrix2d::Identity();
  for_each_in(measurements.around(face + inwards, 1),
              [&](cv::Point cell) { information += measurements[cell].information; });
  return square(least_jump) >
         square(least_significance) * jump.normalized().dot(information.inverse() * jump.normalized());
}

}  // namespace

Cracks::Cracks(const Matching& matching, const Grid<CellMeasurement>& measurements)
    : jumps_(matching.size()) {
  constexpr int widest_cells = 5;  // Of the material that a crack destroys.
  for_each_in(jumps_.all(), [&](cv::Point from) {
    for (const cv::Point step : {cv::Point(1, 0), cv::Point(0, 1)}) {
      int length = 1;
      const auto is_within = [&] {
        return length <= widest_cells && jumps_.all().contains(from + length * step);
      };
      while (matching.is_matched(from) && is_within() && !matching.is_matched(from + length * step)) {
        ++length;
      }
      if (!matching.is_matched(from) || !is_within()) {
        continue;
      }
      const Eigen::Vector2d jump = matching.jump_between(from, from + length * step);
      if (jump.norm() > least_jump * std::sqrt(length) && is_sure_of(jump, measurements, from, -step) &&
          is_sure_of(jump, measurements, from + length * step, step)) {
        const Eigen::Vector2d across =
            (matching.warp(from).deformation() * offset_between({}, step)).normalized();
        const auto opening =
            static_cast<float>(jump.dot(across) < -0.9 * jump.norm() ? -jump.norm() : jump.norm());
        const cv::Point to = from + length * step;
        const auto mark = [&](cv::Point cell) {
          const Eigen::Vector2d sum = matching.warp(from).extended(offset_between(from, cell)).shift +
                                      matching.warp(to).extended(offset_between(to, cell)).shift;
          jumps_[cell] = {opening, (sum / 2).cast<float>()};
        };
        for (int along = 1; along < length; ++along) {
          mark(from + along * step);
        }
        if (length == 1) {  // The crack runs through one of the two.
          mark(matching.correlation(from) < matching.correlation(to) ? from : to);
        }
      }
    }
  });
  drop_short_ones();
}

/// A crack that is shorter than a subset cannot be told from a false match.
void Cracks::drop_short_ones() {
  constexpr int fewest_cells = 6;
  cv::Mat1b marks(jumps_.size());
  for_each_in(jumps_.all(),
              [&](cv::Point cell) { marks(cell) = static_cast<uchar>(jumps_[cell].opening != 0); });
  cv::Mat1i pieces;
  std::vector<int> areas(cv::connectedComponents(marks, pieces));
  for (const int piece : pieces) {
    ++areas[piece];
  }
  for_each_in(jumps_.all(), [&](cv::Point cell) {
    jumps_[cell] = areas[pieces(cell)] < fewest_cells ? Jump() : jumps_[cell];
  });
}

void Cracks::refit(const Matching& matching, const Grid<CellMeasurement>& measurements,
                   Grid<CellEstimate>& field) const {
  constexpr int spoiled_reach = 4;  // In cells: that of the finest window, and of the blend between windows.
  constexpr int reach = 3;
  constexpr double spread_cells = 1.4;
  Grid<std::uint8_t> is_near(field.size());
  for_each_in(field.all(), [&](cv::Point crack) {
    if (jumps_[crack].opening != 0) {
      for_each_in(field.around(crack, spoiled_reach), [&](cv::Point cell) { is_near[cell] = 1; });
    }
  });
  for_each_in(field.all(), [&](cv::Point centre) {
    if (is_near[centre] == 0) {
      return;
    }
    AffineFit fit(matching.warp(centre), 1, 0.1);
    for_each_in(field.around(centre, reach), [&](cv::Point cell) {
      if (matching.is_matched(cell) && matching.jump_between(centre, cell).norm() < least_jump) {
        const Eigen::Vector2d offset = offset_between(centre, cell);
        fit.add(offset, measurements[cell],
                std::exp(-offset.squaredNorm() / square(cell_side * spread_cells) / 2));
      }
    });
    field[centre] = fit.estimate();
    // Strain changes fast towards a crack, and this fit sees one side. It is measured on a neck that breaks.
    constexpr float error_share = 0.2F;
    const Eigen::Matrix2f deformation = field[centre].warp.deformation().cast<float>();
    field[centre].gradient_variance +=
        (error_share * (deformation.transpose() * deformation - Eigen::Matrix2f::Identity()) / 2).cwiseAbs2();
    field[centre].gauge = static_cast<float>(std::sqrt(12) * cell_side * spread_cells);
  });
}

}  // namespace limber::tracking::dic
