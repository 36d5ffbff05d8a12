#include "physics/properties.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limber/error.hpp>

#include "physics/models/catalogue.hpp"

namespace limber::physics {

int dimension_of(std::string_view object) {
  constexpr std::array<std::string_view, 3> kinds{"rope", "cloth", "solid"};
  const auto* const kind = std::ranges::find(kinds, object);
  if (kind == kinds.end()) {
    throw InputError(fmt::format("\"{:.40}\" has no material: choose rope, cloth or solid", object));
  }
  return static_cast<int>(kind - kinds.begin()) + 1;
}

bool Property::scales_with_mass() const {
  return value == &Material::stiffness || value == &Material::bending || value == &Material::twisting ||
         value == &Material::adhesion;
}

std::span<const Property> properties() {
  // clang-format off
  static constexpr std::array<Property, 18> table{{
      {&Material::density, {"mass_per_length_kg_per_m", "mass_per_area_kg_per_m2", "density_kg_per_m3"}, 1e-9, 1e5, 4, true},
      {&Material::stiffness, {"stretch_stiffness_n", "stretch_stiffness_n_per_m", "young_modulus_pa"}, 1e-6, 1e12, 10, true},
      {&Material::poisson_ratio, {"", "poisson_ratio", "poisson_ratio"}, 0, 0.495, 0.12},
      {&Material::bending, {"bending_stiffness_n_m2", "bending_stiffness_n_m", ""}, 0, 1e9, 10, true},
      {&Material::twisting, {"twist_stiffness_n_m2", "", ""}, 0, 1e9, 10, true},
      {&Material::stiffening, {"stiffening", "stiffening", "stiffening"}, -1e4, 1e4, 50},
      {&Material::strain_limit, {"strain_limit", "strain_limit", "strain_limit"}, 0, 100, 3, true},
      {&Material::damping_s, {"damping_s", "damping_s", "damping_s"}, 0, 100, 5, true},
      {&Material::drag_per_s, {"drag_per_s", "drag_per_s", "drag_per_s"}, 0, 1e3, 4, true},
      {&Material::friction, {"friction", "friction", "friction"}, 0, 10, 1.6, true},
      {&Material::thickness_m, {"thickness_m", "thickness_m", ""}, 0, 10, 2, true},
      {&Material::rest_scale, {"rest_scale", "rest_scale", "rest_scale"}, 0.2, 5, 1.02, true},
      {&Material::shape_memory, {"shape_memory", "shape_memory", ""}, 0, 1, 0.4},
      {&Material::rest_curvature_per_m, {"rest_curvature_per_m", "", ""}, 0, 1e5, 3},
      {&Material::sag, {"", "", "sag"}, 0, 2, 0.6},
      {&Material::friction_curvature_per_m, {"friction_curvature_per_m", "friction_curvature_per_m", ""}, 0, 1e5, 5, true},
      {&Material::friction_onset_per_m, {"friction_onset_per_m", "friction_onset_per_m", ""}, 1e-6, 1e5, 4, true},
      {&Material::adhesion, {"adhesion_j_per_m", "adhesion_j_per_m2", "adhesion_j_per_m2"}, 0, 1e6, 10, true}}};
  // clang-format on
  return table;
}

const Property& property_named(std::string_view name, const Material& material) {
  std::vector<std::string_view> names;
  for (const Property& property : properties()) {
    if (const std::string_view own = property.name_in(material); !own.empty()) {
      if (own == name) {
        return property;
      }
      names.push_back(own);
    }
  }
  throw InputError(fmt::format("a {}'s material has no \"{:.40}\": choose from {}", material.object, name,
                               fmt::join(names, ", ")));
}

Material with_density(Material material, double density) {
  for (const Property& property : properties()) {
    if (property.scales_with_mass()) {
      material.*property.value *= density / material.density;
    }
  }
  material.density = density;
  return material;
}

std::string_view peak_stress_name(const Material& material) {
  constexpr std::array<std::string_view, 3> names{"stress_peak_n", "stress_peak_n_per_m", "stress_peak_pa"};
  return names.at(dimension_of(material.object) - 1);
}

}  // namespace limber::physics

namespace limber {

Material typical_material(std::string_view object) {
  // clang-format off
  const std::array<Material, 3> materials{{
      {.object = "rope", .density = 0.05, .stiffness = 200, .bending = 2e-4, .twisting = 2e-4, .damping_s = 0.01,
       .drag_per_s = 0.5, .friction = 0.5, .thickness_m = 0.006},
      {.object = "cloth", .density = 0.2, .stiffness = 100, .poisson_ratio = 0.3, .bending = 2e-5, .damping_s = 0.01,
       .drag_per_s = 3, .friction = 0.5, .thickness_m = 0.002},
      {.object = "solid", .density = 100, .stiffness = 2e4, .poisson_ratio = 0.3, .damping_s = 0.01,
       .drag_per_s = 0.1, .friction = 0.5}}};
  // clang-format on
  return materials.at(physics::dimension_of(object) - 1);
}

void validate(const Material& material) {
  static_cast<void>(physics::recipe_for(material));
  for (const physics::Property& property : physics::properties()) {
    const double value = material.*property.value;
    if (!property.name_in(material).empty() && !(value >= property.least && value <= property.most)) {
      throw InputError(fmt::format("{} is {:g}, which no material has: give {:g} to {:g}",
                                   property.name_in(material), value, property.least, property.most));
    }
  }
  if (material.regions.size() > physics::most_regions) {
    throw InputError(fmt::format("the material has {} regions, and the limit is {}: merge some",
                                 material.regions.size(), physics::most_regions));
  }
  for (const auto& [place, factor] : material.regions) {
    if (!(factor >= 1e-6 && factor <= 1e6) || !place.allFinite() ||
        (place.array() < 0 && place.array() != -1).any() || place.maxCoeff() > 1) {
      throw InputError(
          "a region cannot be: give it a place from 0 to 1 or -1, and a factor from 1e-6 to 1e6");
    }
  }
}

}  // namespace limber
