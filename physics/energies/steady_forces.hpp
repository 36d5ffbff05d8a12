#pragma once

#include <utility>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// Forces that are the same wherever the nodes go.
class SteadyForces final : public Energy {
 public:
  /// The energy is zero at `origin`.
  SteadyForces(Points forces, Points origin) : forces_(std::move(forces)), origin_(std::move(origin)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    for (int node = 0; node < nodes.cols(); ++node) {
      terms.add_gradient(node, -forces_.col(node));
    }
    return forces_.cwiseProduct(origin_ - nodes).sum();
  }

 private:
  Points forces_;
  Points origin_;
};

}  // namespace limber::physics
