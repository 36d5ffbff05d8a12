#include "physics/models/catalogue.hpp"

#include <fmt/ranges.h>

#include <limber/error.hpp>

#include "physics/energies/internal_friction.hpp"
#include "physics/models/builders.hpp"
#include "physics/properties.hpp"

namespace limber::physics {
namespace {

const std::vector<PhysicsRecipe>& physics_recipes(std::string_view object) {
  using namespace builders;
  constexpr auto bending = &Material::bending;
  constexpr auto poisson = &Material::poisson_ratio;
  constexpr auto curvature = &Material::rest_curvature_per_m;
  constexpr std::string_view of_springs = "masses and springs";
  constexpr std::string_view of_network = "springs whose stiffnesses are trained by back-propagation";
  constexpr std::string_view of_xpbd = "position-based dynamics";
  constexpr std::string_view of_particles = "particles that cling, and part when pulled too far";
  constexpr std::string_view of_matching = "meshless shape matching";
  constexpr EnergyForm constraints = EnergyForm::constraints;
  constexpr EnergyForm elements = EnergyForm::elements;
  constexpr int weights = 12;
  // clang-format off
  static const std::array<std::vector<PhysicsRecipe>, 3> table{{
      {{"rod", "stretches and bends, and may be curved at rest", mass_springs,
        {bending, curvature, &Material::friction_curvature_per_m, &Material::friction_onset_per_m}, constraints, "bdf2", as_curve},
       {"terzopoulos", "length, curvature and torsion by finite differences", terzopoulos,
        {bending, curvature, &Material::twisting, &Material::shape_memory}, elements, "bdf2", as_curve},
       {"springs", of_springs, mass_springs, {bending}, constraints, "bdf2", as_curve},
       {"network", of_network, mass_springs, {bending, curvature}, constraints, "bdf2", as_curve, weights},
       {"xpbd", of_xpbd, mass_springs, {bending}, constraints, "xpbd", as_curve},
       {"particles", of_particles, particles, {}, constraints, "bdf2", as_curve}},
      {{"sheet", "stretches and bends, and gives when pushed", wrinkling_sheet, {bending}, elements, "bdf2", as_sheet},
       {"terzopoulos", "metric and curvature by finite differences", terzopoulos,
        {bending, poisson, &Material::shape_memory}, elements, "bdf2", as_sheet},
       {"springs", of_springs, mass_springs, {bending, poisson}, constraints, "bdf2", as_sheet},
       {"network", of_network, mass_springs, {bending}, constraints, "bdf2", as_sheet, weights},
       {"xpbd", of_xpbd, mass_springs, {bending}, constraints, "xpbd", as_sheet},
       {"shape-matching", of_matching, shape_matching, {}, EnergyForm::goals, "xpbd", as_sheet},
       {"particles", of_particles, particles, {}, constraints, "bdf2", as_sheet},
       {"yarns", "woven rods that slide at their crossings", yarns, {bending}, elements, "bdf2", as_sheet, 0, false}},
      {{"corotational", "finite elements that turn", finite_elements<Law::corotational>, {poisson}, elements, "bdf2", as_volume},
       {"linear", "finite elements for small displacements", finite_elements<Law::linear>, {poisson}, elements, "bdf2", as_volume},
       {"neo-hookean", "finite elements for large strains", finite_elements<Law::neo_hookean>, {poisson}, elements, "bdf2", as_volume},
       {"finite-volume", "neo-Hookean tractions on the faces", finite_elements<Law::finite_volume>, {poisson}, elements, "bdf2", as_volume},
       {"terzopoulos", "the metric by finite differences", terzopoulos, {poisson}, elements, "bdf2", as_volume},
       {"springs", of_springs, mass_springs, {poisson}, constraints, "bdf2", as_volume},
       {"network", of_network, mass_springs, {}, constraints, "bdf2", as_volume, weights},
       {"xpbd", of_xpbd, mass_springs, {poisson}, constraints, "xpbd", as_volume},
       {"shape-matching", of_matching, shape_matching, {}, EnergyForm::goals, "xpbd", as_volume},
       {"particles", of_particles, particles, {}, constraints, "bdf2", as_volume},
       {"modal", "its lowest vibrations", modal, {poisson}, EnergyForm::modes, "bdf2", as_volume},
       {"reduced", "neo-Hookean in a few modes", reduced, {poisson}, EnergyForm::modes, "bdf2", as_volume},
       {"boundary", "boundary elements, from the surface alone", boundary_elements, {poisson}, elements, "bdf2", as_shell},
       {"long-elements", "a skin full of fluid", long_elements, {poisson}, constraints, "bdf2", as_shell},
       {"homogenised", "coarse elements with the stiffness of the fine ones in them", homogenised, {poisson}, elements, "bdf2",
        as_coarse_volume, 0, false},
       {"granular", "grains, with friction and no tension", [](const ModelSpec&, Body&) {}, {}, std::nullopt, "mpm", as_volume, 0, false}}}};
  // clang-format on
  return table.at(dimension_of(object) - 1);
}

std::vector<std::string_view> integrator_names(const PhysicsRecipe& recipe) {
  std::vector<std::string_view> names{recipe.integrator};
  for (const Integrator& integrator : integrators()) {
    if (recipe.form && recipe.form <= integrator.takes && integrator.name != recipe.integrator) {
      names.push_back(integrator.name);
    }
  }
  return names;
}

}  // namespace

const PhysicsRecipe& recipe_for(const Material& material) {
  const std::vector<PhysicsRecipe>& recipes = physics_recipes(material.object);
  const auto found = material.physics.empty()
                         ? recipes.begin()
                         : std::ranges::find(recipes, material.physics, &PhysicsRecipe::name);
  if (found == recipes.end()) {
    std::vector<std::string_view> names(recipes.size());
    std::ranges::transform(recipes, names.begin(), &PhysicsRecipe::name);
    throw InputError(fmt::format("a {} has no physics \"{:.40}\": choose from {}", material.object,
                                 material.physics, fmt::join(names, ", ")));
  }
  return *found;
}

const Integrator& integrator_for(const PhysicsRecipe& recipe, std::string_view name) {
  const std::vector<std::string_view> names = integrator_names(recipe);
  if (!name.empty() && std::ranges::count(names, name) == 0) {
    throw InputError(fmt::format("the physics {} has no integrator \"{:.40}\": choose from {}", recipe.name,
                                 name, fmt::join(names, ", ")));
  }
  return *std::ranges::find(integrators(), name.empty() ? recipe.integrator : name, &Integrator::name);
}

Body build_body(const ModelSpec& spec) {
  constexpr double past_limit = 100;  // Times as stiff.
  Body body = spec.bare_body();
  recipe_for(spec.material).add_energies(spec, body);
  if (spec.material.strain_limit > 0) {
    const double depth =
        spec.discretisation.dimension > spec.simplices.front().dimension ? spec.discretisation.spacing_m : 1;
    body.elasticity.add(StrainLimit(spec.weighted_simplices(), spec.material.strain_limit,
                                    past_limit * depth * spec.material.stiffness));
  }
  add_internal_friction(spec, body);
  return body;
}

}  // namespace limber::physics

namespace limber {

std::vector<PhysicsModel> physics_models(std::string_view object) {
  const std::vector<physics::PhysicsRecipe>& recipes = physics::physics_recipes(object);
  std::vector<PhysicsModel> models(recipes.size());
  std::ranges::transform(recipes, models.begin(), [](const physics::PhysicsRecipe& recipe) {
    return PhysicsModel{recipe.name, recipe.description, physics::integrator_names(recipe),
                        recipe.is_general};
  });
  return models;
}

}  // namespace limber
