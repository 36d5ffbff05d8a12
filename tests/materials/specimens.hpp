#pragma once

#include <limber/physics/simulator.hpp>

#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"

namespace limber::test {

constexpr double g = 9.81;

inline Material material_of(const std::string& object, std::string_view physics = {}) {
  Material material = typical_material(object);
  material.physics = physics;
  return material;
}

/// Makes the calling test case run once for every general physical model of these kinds, with a typical
/// material.
inline Material each_model(const std::vector<std::string>& objects = {"rope", "cloth", "solid"}) {
  std::vector<Material> materials;
  for (const std::string& object : objects) {
    for (const PhysicsModel& model : physics_models(object)) {
      if (model.is_general) {
        materials.push_back(material_of(object, model.name));
      }
    }
  }
  const std::size_t count = materials.size();
  return materials.at(GENERATE_COPY(range<std::size_t>(0, count)));
}

inline bool is_one_of(const Material& material, std::initializer_list<std::string_view> physics) {
  return std::ranges::count(physics, material.physics) > 0;
}

/// A coarse object that lies on the plane z = 0, from the origin along x for 0.2 m.
inline Mesh specimen(const Material& material) {
  if (material.object == "solid") {
    return block_of({0, 0, 0}, {0.2, 0.1, 0.05}, {6, 3, 2});
  }
  const Eigen::Vector3d up(0, 0, material.thickness_m / 2);
  return material.object == "rope" ? moved(straight_rope(11, 0.2), Eigen::Matrix3d::Identity(), up)
                                   : sheet_of(up, {0.2, 0, 0}, {0, 0.1, 0}, {7, 4});
}

inline double mass_of(const Material& material) {
  return material.density * (material.object == "rope" ? 0.2 : material.object == "cloth" ? 0.02 : 0.001);
}

inline Eigen::Vector3d mean_move(const Simulator& simulator, const Mesh& first) {
  return (simulator.shape().vertices - first.vertices).rowwise().mean();
}

/// All with x up to `x_m`.
inline Volume wall_at(double x_m) {
  return Plane{Eigen::Vector3d::UnitX(), x_m};
}

}  // namespace limber::test
