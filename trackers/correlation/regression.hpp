#pragma once

#include <optional>

#include "trackers/correlation/grid.hpp"

namespace limber::tracking::dic {

/// In samples: that of the narrowest window that holds enough cells for a quadratic.
constexpr double least_gauge = 14;

/// Fits a displacement field to noisy measurements, as finely at each place as they bear out.
///
/// It is local quadratic regression (Cleveland and Devlin 1988) in windows that halve from level to level. A
/// level adds to the one above it only as much detail as its residuals show beyond their noise: the variance
/// of the detail is estimated for each place and component (empirical Bayes), and is the prior of the fit.
/// A `gauge`, in samples, sets the last level, which is then fitted freely. The warps alone take less time.
[[nodiscard]] Grid<CellEstimate> fit_field(const Grid<CellMeasurement>& measurements,
                                           std::optional<double> gauge, bool has_variances);

}  // namespace limber::tracking::dic
