#pragma once

#include <limber/physics/simulator.hpp>

#include "physics/stepping/context.hpp"

namespace limber::physics {

/// From the principal stretches of each element and Hooke's law, whichever model moved the nodes.
[[nodiscard]] Strain strain_in(const Body& body, const Discretisation& discretisation,
                               const Material& material, const Points& nodes);

/// The net force with which hands and probes must act, if the object rests with these vertices where the
/// nodes have them. Friction on obstacles is left out, since a camera cannot see it.
[[nodiscard]] Eigen::Vector3d holding_force(const SimulationContext& context, const Points& nodes,
                                            const std::vector<int>& seen);

}  // namespace limber::physics
