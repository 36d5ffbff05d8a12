#pragma once

#include "physics/stepping/context.hpp"

namespace limber::physics {

/// Lets the body stick to each obstacle, if its material does.
void add_adhesion(SimulationContext& context);

}  // namespace limber::physics
