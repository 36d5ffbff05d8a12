#pragma once

#include "physics/models/model_spec.hpp"

namespace limber::physics {

/// Gives the hinges of a rod or a sheet the friction of Dahl (1968), as Miguel et al. (2013) do for cloth, if
/// the material has any.
void add_internal_friction(const ModelSpec& spec, Body& body);

}  // namespace limber::physics
