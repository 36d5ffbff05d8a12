#include "trackers/correlation/regression.hpp"

#include <cmath>

#include "core/numbers.hpp"
#include "trackers/correlation/affine_fit.hpp"
#include "trackers/correlation/windows.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking::dic {
namespace {

using Terms = Eigen::Matrix<double, terms, 1>;
using TermCovariance = Eigen::Matrix<float, terms, terms>;

/// The field round one node, less the affine part that all share. Arrays have an entry for each component.
struct Node {
  Quadratics values = Quadratics::Zero();
  std::array<TermCovariance, 2> covariances{TermCovariance::Zero(), TermCovariance::Zero()};
  Eigen::Array2d detail = Eigen::Array2d::Zero();          ///< The prior variance of what its level adds,
  Eigen::Array2d coarser_detail = Eigen::Array2d::Zero();  ///< and that of the level above.
  Eigen::Array2d log_gauge = Eigen::Array2d::Zero();
};

struct Level {
  Level(cv::Size cells, double spacing_cells) : spacing(spacing_cells) {
    const auto count = [&](int length) {
      return std::max(static_cast<int>(std::ceil((length - 1) / spacing)), 1) + 1;
    };
    nodes = Grid<Node>({count(cells.width), count(cells.height)});
  }

  /// Calls `visit(node, offset, weight)` for the nodes round a place. That and the offset are in spacings.
  template <typename Visit>
  void blend(const Eigen::Vector2d& place, Visit visit) const {
    const cv::Point first(std::min(static_cast<int>(place.x()), nodes.size().width - 2),
                          std::min(static_cast<int>(place.y()), nodes.size().height - 2));
    for_each_in({first, cv::Size(2, 2)}, [&](cv::Point corner) {
      const Eigen::Vector2d offset = place - Eigen::Vector2d(corner.x, corner.y);
      if (const double weight = (1 - offset.array().abs()).prod(); weight > 0) {
        visit(nodes[corner], offset, weight);
      }
    });
  }

  double spacing;
  Grid<Node> nodes;
};

/// Takes quadratics, one in each row, to their terms round a place at `offset`, in units `scale` times as
/// long.
template <typename Rows>
Rows moved(const Rows& from, const Eigen::Vector2d& offset, double scale) {
  using Scalar = typename Rows::Scalar;
  const auto x = static_cast<Scalar>(offset.x());
  const auto y = static_cast<Scalar>(offset.y());
  const auto unit = static_cast<Scalar>(scale);
  Rows to;
  to.col(0) = from.col(0) + x * (from.col(1) + x * from.col(3) + y * from.col(4)) +
              y * (from.col(2) + y * from.col(5));
  to.col(1) = unit * (from.col(1) + 2 * x * from.col(3) + y * from.col(4));
  to.col(2) = unit * (from.col(2) + 2 * y * from.col(5) + x * from.col(4));
  to.template rightCols<3>() = unit * unit * from.template rightCols<3>();
  return to;
}

/// The same field on a lattice of half the spacing.
Level subdivided(const Level& coarse, cv::Size cells, bool has_variances) {
  Level fine(cells, coarse.spacing / 2);
  for_each_in(fine.nodes.all(), [&](cv::Point at) {
    Node& node = fine.nodes[at];
    coarse.blend(Eigen::Vector2d(at.x, at.y) / 2,
                 [&](const Node& parent, const Eigen::Vector2d& offset, double weight) {
                   node.values += weight * moved(parent.values.transpose().eval(), offset, 0.5).transpose();
                   node.coarser_detail += weight * parent.detail;
                   node.log_gauge += weight * parent.log_gauge;
                   for (int axis = 0; has_variances && axis < 2; ++axis) {
                     const TermCovariance half = moved(parent.covariances[axis], offset, 0.5).transpose();
                     node.covariances[axis] += static_cast<float>(weight) * moved(half, offset, 0.5);
                   }
                 });
  });
  return fine;
}

/// The variances of the terms of a level's detail, relative to the first. A level adds waves that are about
/// four spacings long, whose slopes and curvatures are of this size.
const Terms& detail_shape() {
  static const Terms shape(1, 1.5, 1.5, 1, 1, 1);
  return shape;
}

/// Wald's statistic for detail in one window, what noise alone would make it, and what it gains for each
/// unit of the detail's variance: a row each, with a column for each component.
using DetailEvidence = Eigen::Array<float, 3, 2>;

DetailEvidence evidence_in(const NormalEquations& equations, const Node& node) {
  constexpr double degrees_of_freedom = 3.3;  // Of the six terms, under the window's weights.
  const Quadratics pull = equations.pull_on(node.values);
  DetailEvidence evidence = DetailEvidence::Zero();
  for (int axis = 0; equations.mean_weight > 0 && axis < 2; ++axis) {
    TermMatrix information = equations.information[2 * axis];
    const double gain = information.diagonal().dot(detail_shape());
    information.diagonal().array() += 1e-5 * gain + 1e-12;
    const double statistic = pull.col(axis).dot(inverse_of_definite(information).lazyProduct(pull.col(axis)));
    evidence.col(axis) =
        Eigen::Array3d(statistic, degrees_of_freedom * equations.mean_weight, gain).cast<float>();
  }
  return evidence;
}

/// The median of the statistic over what the noise should make it, in the component where it is greater.
/// Nothing if there are too few windows to tell.
std::optional<double> noise_ratio(const Grid<DetailEvidence>& evidence) {
  constexpr std::size_t fewest_windows = 40;
  constexpr float well_filled = 1.2F;  // Of the null statistic, which is 1.7 in a full window.
  std::vector<double> ratios;
  for (const DetailEvidence& each : evidence.values()) {
    if (each(1, 0) > well_filled) {
      ratios.push_back(each.row(0).maxCoeff() / each(1, 0));
    }
  }
  return ratios.size() < fewest_windows ? std::nullopt : std::optional(quantile(ratios, 0.5));
}

/// Sets each node's `detail`, and returns the level's `noise_ratio`.
std::optional<double> estimate_detail(Windows& windows, Level& level) {
  // In standard deviations of the pooled statistic. Fine detail is far likelier where there is coarser
  // detail, and a false alarm is a spike of strain.
  constexpr double significance_under_detail = 4;
  constexpr double significance_alone = 8;
  constexpr double deviation_share = 0.8;  // Of a window's null statistic, counting the overlap of windows.
  // Detail that cannot be told from noise is taken to fall off as that of a field with smooth strain does.
  constexpr double fall_off = 1.0 / 16;
  // Measured on sines, this makes the fit better: one wave fills a band less evenly than the prior has it.
  constexpr double generosity = 2;
  constexpr std::array<float, 3> pooling{1, 0.67F, 0.17F};
  Grid<DetailEvidence> evidence(level.nodes.size(), DetailEvidence::Zero());
  for_each_in(evidence.all(),
              [&](cv::Point node) { evidence[node] = evidence_in(windows.at(node), level.nodes[node]); });
  for_each_in(evidence.all(), [&](cv::Point node) {
    DetailEvidence pooled = DetailEvidence::Constant(1e-20F);
    float scatter = 0;
    for_each_in(evidence.around(node, 2), [&](cv::Point other) {
      const float weight = pooling[std::abs(other.x - node.x)] * pooling[std::abs(other.y - node.y)];
      pooled += weight * evidence[other];
      scatter += square(weight * evidence[other](1, 0));
    });
    const Eigen::Array2d excess = (pooled.row(0) - pooled.row(1)).cast<double>();
    const Eigen::Array2d gain = pooled.row(2).cast<double>();
    const double deviation = deviation_share * std::sqrt(scatter) + 1e-6;
    const Eigen::Array2d& coarser = level.nodes[node].coarser_detail;
    const Eigen::Array2d significance =
        significance_under_detail +
        (significance_alone - significance_under_detail) / (1 + coarser * gain / deviation);
    const Eigen::Array2d shown = excess * (1 - (significance * deviation / excess.max(1e-9)).cube()).max(0);
    const Eigen::Array2d most_unseen = (excess + 2 * deviation).max(0.1 * deviation);
    level.nodes[node].detail =
        (generosity * shown).max((fall_off * coarser * gain).min(most_unseen)) / gain + 1e-14;
  });
  return noise_ratio(evidence);
}

/// Bayes' rule for what a level adds to a node.
void add_detail(const NormalEquations& equations, double log_gauge, bool has_variances, Node& node) {
  constexpr double rounding = 1e-6;    // Of the information, which was summed in floats.
  constexpr double least_gain = 0.01;  // Of detail that is worth fitting.
  const auto& [uu, uv, vv] = equations.information;
  if (node.detail[0] * uu(0, 0) + node.detail[1] * vv(0, 0) <= least_gain * equations.mean_weight) {
    for (int axis = 0; axis < 2; ++axis) {
      node.covariances[axis].diagonal() += (node.detail[axis] * detail_shape()).cast<float>();
    }
    return;
  }
  using Both = Eigen::Matrix<double, 2 * terms, 2 * terms>;
  Both information;
  information << uu, uv, uv, vv;
  information /= equations.mean_weight;
  Eigen::Matrix<double, 2 * terms, 1> prior;
  prior << node.detail[0] * detail_shape(), node.detail[1] * detail_shape();
  prior = prior.cwiseInverse().array() + rounding * information.trace();
  information.diagonal() += prior;
  const Both covariance = inverse_of_definite(information);
  const Eigen::Matrix<double, 2 * terms, 1> pull =
      equations.pull_on(node.values).reshaped() / equations.mean_weight;
  node.values.reshaped() += covariance.lazyProduct(pull).eval();
  for (int axis = 0; has_variances && axis < 2; ++axis) {
    const TermMatrix own = covariance.block<terms, terms>(terms * axis, terms * axis);
    // The share of the coarser levels' error that the fit leaves.
    const TermCovariance kept = (own * prior.segment<terms>(terms * axis).asDiagonal()).cast<float>();
    node.covariances[axis] =
        own.cast<float>() + kept.lazyProduct(node.covariances[axis]).eval().lazyProduct(kept.transpose());
    node.log_gauge[axis] =
        std::lerp(log_gauge, node.log_gauge[axis], std::clamp((kept(1, 1) + kept(2, 2)) / 2.0, 0.0, 1.0));
  }
}

CellEstimate estimate_at(const Level& level, cv::Point cell, const Warp& base) {
  const double unit = level.spacing * cell_side;
  CellEstimate estimate{base.extended(offset_between({}, cell))};
  Eigen::Array2d log_gauge = Eigen::Array2d::Zero();
  level.blend(Eigen::Vector2d(cell.x, cell.y) / level.spacing,
              [&](const Node& node, const Eigen::Vector2d& offset, double weight) {
                const Eigen::Matrix<double, 2, terms> own = node.values.transpose();
                estimate.warp.shift += weight * moved(own, offset, 1).col(0);
                // The nodes' own slopes would blend too flat, and those that they extrapolate too steep by as
                // much.
                estimate.warp.gradient += weight * moved(own, offset / 2, 1 / unit).middleCols<2>(1);
                log_gauge += weight * node.log_gauge;
                for (int axis = 0; axis < 2; ++axis) {
                  // Detail is taken to fall off beyond the last level as it did towards it.
                  const auto beyond =
                      static_cast<float>(square(node.detail[axis]) /
                                         (2 * (node.detail[axis] + node.coarser_detail[axis]) + 1e-30));
                  estimate.shift_variance[axis] +=
                      static_cast<float>(weight) * (node.covariances[axis](0, 0) + beyond);
                  estimate.gradient_variance.row(axis).array() +=
                      static_cast<float>(weight / square(unit)) *
                      (node.covariances[axis].diagonal().segment<2>(1).transpose().array() + 4 * beyond);
                }
              });
  estimate.gauge = static_cast<float>(std::exp(log_gauge.minCoeff()));
  return estimate;
}

/// A quadratic's own slope is a mean over its window, and flattens a peak. That of the fitted field is exact
/// to a higher order.
void differentiate(Grid<CellEstimate>& field) {
  for_each_in(field.all(), [&](cv::Point cell) {
    for (int axis = 0; axis < 2; ++axis) {
      const cv::Point step(1 - axis, axis);
      if (field.all().contains(cell - step) && field.all().contains(cell + step)) {
        field[cell].warp.gradient.col(axis) =
            (field[cell + step].warp.shift - field[cell - step].warp.shift) / (2 * cell_side);
      }
    }
  });
}

/// At a border the window is one-sided, and what a quadratic leaves out tilts it several times as much.
void widen_at_borders(const Grid<CellMeasurement>& measurements, Grid<CellEstimate>& field) {
  // Both are measured on waves.
  constexpr float at_border = 4;
  constexpr float reach_gauges = 0.4F;
  constexpr int gap_reach = 2;  // In cells: a gap that closing by this fills is no border.
  const cv::Point corner(gap_reach + 1, gap_reach + 1);
  cv::Mat1b is_measured(field.size() + cv::Size(2 * corner), 0);
  for_each_in(field.all(), [&](cv::Point cell) {
    is_measured(corner + cell) = static_cast<uchar>(measurements[cell].information.trace() > 0);
  });
  cv::morphologyEx(is_measured, is_measured, cv::MORPH_CLOSE, cv::Mat(), {-1, -1}, gap_reach);
  cv::Mat1f cells_inside;
  cv::distanceTransform(is_measured, cells_inside, cv::DIST_L2, cv::DIST_MASK_3);
  for_each_in(field.all(), [&](cv::Point cell) {
    const float inwards = cell_side * cells_inside(corner + cell) / (reach_gauges * field[cell].gauge);
    field[cell].gradient_variance *= square(1 + at_border * square(std::max(1 - inwards, 0.0F)));
  });
}

}  // namespace

Grid<CellEstimate> fit_field(const Grid<CellMeasurement>& measurements, std::optional<double> gauge,
                             bool has_variances) {
  constexpr double any_shift = 1e4;    // In samples.
  constexpr double any_strain = 0.05;  // That a gauge may show beyond what longer ones do.
  // An affine field costs no evidence: any specimen moves, turns and stretches.
  const cv::Size cells = measurements.size();
  const cv::Point middle(cells.width / 2, cells.height / 2);
  AffineFit affine({}, any_shift, 10);
  for_each_in(measurements.all(),
              [&](cv::Point cell) { affine.add(offset_between(middle, cell), measurements[cell]); });
  const CellEstimate whole = affine.estimate();
  const Warp base = whole.warp.extended(offset_between(middle, {}));
  Windows windows(measurements, base);

  // In spacings. A plain mean over this length flattens a wave as much as the slope of a window's fit does.
  const double window_side = std::sqrt(12.0 / 11) * window_reach;
  const double finest = gauge ? std::sqrt(square(*gauge / cell_side) - 1) / window_side : 2;
  const int extent = std::max(cells.width, cells.height);
  const int levels = std::max(static_cast<int>(std::ceil(std::log2(extent / finest))), 0) + 1;
  Level level(cells, std::ldexp(finest, levels));
  for_each_in(level.nodes.all(), [&](cv::Point at) {
    Node& node = level.nodes[at];
    node.detail.setConstant(square(any_shift));
    node.log_gauge.setConstant(std::log(cell_side * extent));
    const Eigen::Vector2d offset =
        Eigen::Vector2d(at.x, at.y) - Eigen::Vector2d(middle.x, middle.y) / level.spacing;
    for (int axis = 0; axis < 2; ++axis) {
      TermCovariance& covariance = node.covariances[axis];
      covariance.diagonal().head<3>() << whole.shift_variance[axis],
          square(cell_side * level.spacing) * whole.gradient_variance.row(axis).transpose();
      covariance = moved(moved(covariance, offset, 1).transpose().eval(), offset, 1);
    }
  });
  std::optional<double> ratio;  // Of the coarsest level that has one.
  for (int left = levels; left > 0; --left) {
    level = subdivided(level, cells, has_variances);
    windows.lay(level.spacing, level.nodes.size().width);
    const bool is_set = gauge && left == 1;
    if (!is_set) {
      const std::optional<double> own_ratio = estimate_detail(windows, level);
      ratio = ratio ? ratio : own_ratio;
    }
    const double log_gauge =
        std::log(cell_side * std::min<double>(std::hypot(window_side * level.spacing, 1), extent));
    for_each_in(level.nodes.all(), [&](cv::Point at) {
      Node& node = level.nodes[at];
      node.detail = is_set ? Eigen::Array2d::Constant(square(any_strain * *gauge)) : node.detail;
      add_detail(windows.at(at), log_gauge, has_variances, node);
      node.detail = is_set ? Eigen::Array2d::Zero() : node.detail;  // What is finer is no error of a mean.
    });
  }
  // A stretch blurs the two images differently. That leaves large residuals, but they cancel, and the more
  // the wider the window.
  const auto quietness = static_cast<float>(std::min(std::pow(ratio.value_or(1), 1.5), 1.0));
  Grid<CellEstimate> field(cells);
  for_each_in(field.all(), [&](cv::Point cell) {
    field[cell] = estimate_at(level, cell, base);
    field[cell].shift_variance *= quietness;
    field[cell].gradient_variance *= quietness;
  });
  if (!gauge) {
    differentiate(field);
  }
  if (has_variances) {
    widen_at_borders(measurements, field);
  }
  return field;
}

}  // namespace limber::tracking::dic
