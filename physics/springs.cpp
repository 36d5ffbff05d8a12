#include "physics/springs.hpp"

namespace limber {

double linearise(const std::vector<Spring>& springs, const Points& nodes, NewtonSystem& system) {
  double energy = 0;
  for (const auto& [at, target, stiffness] : springs) {
    const Eigen::Vector3d offset = at.of(nodes) - target;
    system.add(at, stiffness * offset, stiffness);
    energy += offset.dot(stiffness * offset) / 2;
  }
  return energy;
}

}  // namespace limber
