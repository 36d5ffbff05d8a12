#include "physics/energies/springs.hpp"

namespace limber::physics {

double Springs::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (const auto& [at, target, stiffness, is_absolute] : springs_) {
    const Eigen::Vector3d offset = at.of(nodes) - target;
    terms.add(at, stiffness * offset, stiffness);
    energy += offset.dot(stiffness * offset) / 2;
  }
  return energy;
}

}  // namespace limber::physics
