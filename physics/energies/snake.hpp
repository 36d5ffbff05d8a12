#pragma once

#include <vector>

#include "physics/energies/energy.hpp"
#include "shapes/mapping/spline.hpp"

namespace limber::physics {

/// The inner energy of a snake (Kass, Witkin and Terzopoulos 1988), over the nodes of a spline: half the
/// integral of `tension` * |x'|^2 + `rigidity` * |x''|^2. Tension shortens the curve; rigidity straightens
/// it.
class SnakeEnergy final : public Energy {
 public:
  SnakeEnergy(const shapes::Spline& spline, double tension, double rigidity);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  struct Sample {
    shapes::Stencil derivative;
    double stiffness;
  };
  std::vector<Sample> samples_;
};

}  // namespace limber::physics
