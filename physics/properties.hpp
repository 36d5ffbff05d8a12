#pragma once

#include <array>
#include <limber/physics/material.hpp>
#include <span>

namespace limber::physics {

/// 1 for a rope, 2 for a cloth and 3 for a solid. Throws InputError for any other name.
[[nodiscard]] int dimension_of(std::string_view object);

/// One number of a material.
struct Property {
  double Material::*value;
  std::array<std::string_view, 3> names;  ///< By dimension. Empty where it has no meaning.
  double least = 0;
  double most = 0;
  /// How far a guess may be off: a factor if the number is sought on a logarithmic scale, else a difference.
  double spread = 0;
  bool is_logarithmic = false;

  [[nodiscard]] std::string_view name_in(const Material& material) const {
    return names.at(dimension_of(material.object) - 1);
  }

  /// Whether motion under gravity and grippers shows only its ratio to the density.
  [[nodiscard]] bool scales_with_mass() const;
};

/// The density comes first.
[[nodiscard]] std::span<const Property> properties();

/// Throws InputError, which lists the names that there are, if this kind of object has no such number.
[[nodiscard]] const Property& property_named(std::string_view name, const Material& material);

/// A material that moves alike, at another density.
[[nodiscard]] Material with_density(Material material, double density);

/// With its unit, which is that of the stiffness.
[[nodiscard]] std::string_view peak_stress_name(const Material& material);

inline constexpr std::size_t most_regions = 256;

}  // namespace limber::physics
