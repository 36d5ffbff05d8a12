#pragma once

#include "physics/models/model_spec.hpp"
#include "physics/stepping/integrators.hpp"

namespace limber::physics {

/// One row of the table of physical models.
struct PhysicsRecipe {
  std::string_view name;
  std::string_view description;
  void (*add_energies)(const ModelSpec&, Body&);
  std::vector<double Material::*>
      shaped_by;  ///< What a calibration fits, beside the stiffness and the losses.
  std::optional<EnergyForm> form = EnergyForm::constraints;  ///< Nothing if its law is in its integrator.
  std::string_view integrator = "bdf2";
  Discretisation (*discretisation_of)(const Mesh&, int most_nodes) = nullptr;
  int trained_regions = 0;  ///< If any, their stiffnesses are found by back-propagation.
  bool is_general = true;   ///< See PhysicsModel.
};

/// Throws InputError for a kind of object or a physics that it does not know.
[[nodiscard]] const PhysicsRecipe& recipe_for(const Material& material);

/// The recipe's default if `name` is empty. Throws InputError for one that does not suit it.
[[nodiscard]] const Integrator& integrator_for(const PhysicsRecipe& recipe, std::string_view name);

[[nodiscard]] Body build_body(const ModelSpec& spec);

}  // namespace limber::physics
