#pragma once

#include <Eigen/Core>
#include <string>
#include <string_view>
#include <vector>

namespace limber {

/// A part of an object that is stiffer or softer than the rest. Between regions the stiffness blends.
struct StiffRegion {
  /// From 0 to 1: in x along a rope; otherwise in x, y and z across the box around the first shape. It is
  /// -1 for an axis along which the region extends, as a layer does along two.
  Eigen::Vector3d place = Eigen::Vector3d::Zero();
  double factor = 1;
};

/// What an object is made of. Where three units are given, they are a rope's, a cloth's and a solid's. Start
/// from `typical_material`.
struct Material {
  std::string object;     ///< "rope", "cloth" or "solid".
  std::string physics{};  ///< One of `physics_models(object)`. Empty for the first.

  double density = 0;    ///< kg/m, kg/m^2, kg/m^3.
  double stiffness = 0;  ///< Against stretching: N, N/m, and Young's modulus in Pa.
  double poisson_ratio = 0;
  double bending = 0;   ///< N m^2, N m.
  double twisting = 0;  ///< Of a rope that is curved at rest, or that grippers turn: N m^2.
  /// At a strain e the stiffness is times sqrt(1 + stiffening e^2), or if negative over sqrt(1 - stiffening
  /// e^2).
  double stiffening = 0;
  double strain_limit = 0;  ///< In any direction. 0 is none.
  std::vector<StiffRegion> regions{};

  double damping_s = 0;   ///< Inner viscosity over stiffness. In a rope or a cloth it damps bending.
  double drag_per_s = 0;  ///< The air's force over mass and speed. On a cloth it acts along the normal.
  double friction = 0;
  double thickness_m = 0;  ///< Of a cloth, and of a rope whose mesh has no radius.

  double rest_scale = 1;            ///< Its size when relaxed, over that of its first shape.
  double shape_memory = 0;          ///< The share of its first shape's curvature that a rope or cloth keeps.
  double rest_curvature_per_m = 0;  ///< Of a rope, beyond that.
  double sag = 0;                   ///< The share of a solid's sag under gravity that its first shape has.

  /// Internal friction in a rope or a cloth resists bending with at most the moment of this curvature,
  double friction_curvature_per_m = 0;
  double friction_onset_per_m = 1;  ///< and has 63% of that after this much bending.
  double adhesion = 0;              ///< The work to peel it off an obstacle: J/m, J/m^2, J/m^2.
};

/// A cable, a cotton cloth or a foam. Throws InputError for any other kind of object.
[[nodiscard]] Material typical_material(std::string_view object);

/// Throws InputError, which names the value and its range, if there can be no such material.
void validate(const Material& material);

struct PhysicsModel {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> integrators;  ///< The default first.
  /// Whether it takes any shape of its kind and holds together, as tracking with it needs.
  bool is_general = true;
};

/// The ways to model a kind of object, the default first. Throws InputError like `typical_material`.
[[nodiscard]] std::vector<PhysicsModel> physics_models(std::string_view object);

}  // namespace limber
