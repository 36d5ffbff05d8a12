#pragma once

#include <Eigen/Core>
#include <vector>

namespace limber::physics {

/// Points of (deformation, load), with both rising from 0. It runs straight between them.
using LoadCurve = Eigen::Matrix2Xd;

struct Stack {
  std::vector<int> layers;   ///< Of each material.
  Eigen::VectorXd stresses;  ///< At the wanted strains.
  double error = 0;          ///< The greatest among those, as a share of the wanted stress.
};

/// The stack of so many equal layers whose curve of strain and stress comes closest to `wanted` (after Bickel
/// et al. 2010). Layers in series bear one stress, so their order does not matter. A material is used only
/// within its own curve, and if none reaches far enough the error is infinite. Throws InputError if there are
/// too many stacks to try.
[[nodiscard]] Stack best_stack(const std::vector<LoadCurve>& materials, int layers, const LoadCurve& wanted);

}  // namespace limber::physics
