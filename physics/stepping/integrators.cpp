#include "physics/stepping/integrators.hpp"

#include "physics/energies/modes.hpp"
#include "physics/solvers/newton_system.hpp"

namespace limber::physics {

Solver& Workspace::solver() {
  if (!made && body.modes) {
    made = std::make_unique<ModalSystem>(body.modes);
  } else if (!made) {
    made = std::make_unique<NewtonSystem>(body.node_count(), body.couplings);
  }
  return *made;
}

std::span<const Integrator> integrators() {
  // One pass over the constraints is as good as many only if the steps are short (Macklin et al. 2019).
  constexpr auto short_step_s = [](const State& /*state*/, Loads& /*loads*/) { return 5e-4; };
  static constexpr std::array<Integrator, 8> table{
      {{"bdf2", step_bdf2, EnergyForm::modes},
       {"implicit-euler", step_backward_euler, EnergyForm::modes},
       {"static", step_to_equilibrium, EnergyForm::modes, nullptr, false},
       {"explicit-euler", step_symplectic_euler, EnergyForm::elements, stable_step_s},
       {"verlet", step_verlet, EnergyForm::elements, stable_step_s},
       {"rk4", step_runge_kutta, EnergyForm::elements, stable_step_s},
       {"xpbd", step_xpbd, EnergyForm::constraints, short_step_s},
       {"mpm", step_grains, std::nullopt, grains_step_s, true, strain_of_grains}}};
  return table;
}

}  // namespace limber::physics
