#pragma once

#include <span>

#include "physics/energies/springs.hpp"
#include "shapes/mapping/mapping.hpp"

namespace limber::physics {

/// Springs that hold vertices, as an energy of the nodes behind them. It keeps neither argument alive. If the
/// mapping's Jacobian is dense, the system must couple all nodes.
class MappedSprings final : public Energy {
 public:
  MappedSprings(const shapes::Mapping& mapping, std::span<const Spring> springs)
      : mapping_(&mapping), springs_(springs) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  double linearise_densely(const Points& nodes, const Eigen::MatrixXd& jacobian, Linearisation& terms) const;

  const shapes::Mapping* mapping_;
  std::span<const Spring> springs_;
};

}  // namespace limber::physics
