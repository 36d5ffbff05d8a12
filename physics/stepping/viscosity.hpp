#pragma once

#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// Rayleigh's damping over one time step: it resists a move from the start with the Hessian that an energy
/// has there. That is positive semi-definite, so it never adds energy, however the body is deformed.
class Viscosity final : public Energy {
 public:
  /// `share` is the damping time over the time of the move. With 0 it does nothing.
  Viscosity(const Energy& elasticity, const Points& start, double share);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  class Recorder;

  Points start_;
  std::vector<std::pair<shapes::Stencil, double>> even_;
  std::vector<std::pair<shapes::Stencil, Eigen::Matrix3d>> uneven_;
  std::vector<std::pair<std::vector<Slope>, double>> scalars_;
  std::vector<std::vector<std::pair<int, Eigen::Matrix3d>>> blocks_;  ///< Of each row, by rising column.
};

}  // namespace limber::physics
