#pragma once

#include <utility>

#include "core/numbers.hpp"
#include "physics/energies/energy.hpp"

namespace limber::physics {

/// The cost of ending a time step away from where the nodes would fly unhindered. With it, backward Euler is
/// a minimisation (Martin et al. 2011).
class Inertia final : public Energy {
 public:
  Inertia(const Eigen::VectorXd& mass_kg, Points unhindered, double step_s)
      : stiffness_(mass_kg / square(step_s)), unhindered_(std::move(unhindered)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = 0;
    for (int node = 0; node < nodes.cols(); ++node) {
      const Eigen::Vector3d offset = nodes.col(node) - unhindered_.col(node);
      terms.add_gradient(node, stiffness_[node] * offset);
      terms.add_block(node, node, stiffness_[node] * Eigen::Matrix3d::Identity());
      energy += stiffness_[node] * offset.squaredNorm() / 2;
    }
    return energy;
  }

 private:
  Eigen::VectorXd stiffness_;
  Points unhindered_;
};

}  // namespace limber::physics
