#pragma once

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// Moves `nodes` down an energy by Newton's method, until a step is shorter than `tolerance_m` or it has
/// taken `most_steps`. While a factorisation is reused, L-BFGS corrects it. `slopes` is room for gradients.
/// Returns the length of the last step that it found, which is infinite if the energy or its Hessian is
/// unusable.
[[nodiscard]] double minimise(const Energy& energy, Points& nodes, Solver& solver, Linearisation& slopes,
                              double tolerance_m, int most_steps);

}  // namespace limber::physics
