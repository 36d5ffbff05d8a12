#pragma once

#include "trackers/correlation/matching.hpp"

namespace limber::tracking::dic {

/// What the matched cells say of their displacement, with weights from the noise that the frame itself shows.
struct Measurements {
  explicit Measurements(const Matching& matching);

  Grid<CellMeasurement> cells;
  /// How many times coarser than white noise the residuals are, up to 2. Shading, compression and changes of
  /// focus make them so, and err alike over many cells.
  double coarseness = 1;
};

}  // namespace limber::tracking::dic
