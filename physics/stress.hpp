#pragma once

#include <limber/physics/simulator.hpp>

#include "physics/body.hpp"
#include "physics/models/anatomy.hpp"

namespace limber {

/// From the principal stretches of each element and Hooke's law, whichever model moved the nodes.
[[nodiscard]] Strain strain_in(const Body& body, const Anatomy& anatomy, const Material& material,
                               const Points& nodes);

}  // namespace limber
