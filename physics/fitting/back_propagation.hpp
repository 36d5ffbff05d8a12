#pragma once

#include "physics/fitting/objective.hpp"

namespace limber::physics {

/// A simulation is a recurrent network whose weights are the springs' stiffnesses (Nürnberger et al. 1998).
/// Springs share the weights of the material's regions, which so carry over to another mesh.
struct WeightSlopes {
  double loss = 0;         ///< Half the sum of squares of the softened misses.
  Eigen::VectorXd slopes;  ///< Of that, in the logarithm of each region's factor.
  double work = 0;
};

/// By back-propagation through time, in one pass for all weights. It is exact where the energies' stand-ins
/// for their Hessians are.
[[nodiscard]] WeightSlopes back_propagate(const Objective& objective, const Material& material);

/// Trains the regions' factors on those slopes, by BFGS. A change of their mean goes into the stiffnesses.
[[nodiscard]] Material train_regions(const Objective& objective, const Material& start, double work);

}  // namespace limber::physics
