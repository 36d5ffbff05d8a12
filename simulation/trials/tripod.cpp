#include "simulation/trials/tripod.hpp"

#include <numbers>
#include <span>

#include "physics/stepping/motion_model.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/orientation.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

constexpr double arm_width_m = 0.02;
constexpr double arm_length_m = 0.072;
constexpr double star_thickness_m = 0.006;
constexpr double clamp_m = arm_length_m / 8;  // At each arm's end.
constexpr double horn_m = 0.025;
constexpr double mast_m = 0.05;
constexpr double stand_m = 0.045;
constexpr double hub_m = arm_width_m / 2 / std::numbers::sqrt3;  // From the middle to where an arm starts.

Vector3d outwards(int arm) {
  return Eigen::AngleAxisd(2 * std::numbers::pi * arm / 3, Vector3d::UnitZ()) * Vector3d::UnitY();
}

Vector3d aside(int arm) {
  return outwards(arm).cross(Vector3d::UnitZ());
}

/// Three strips on the sides of a triangle.
Mesh flat_star(int cells) {
  std::vector<Vector3d> points;
  const auto number_of = [&](const Vector3d& point) {
    const auto same =
        std::ranges::find_if(points, [&](const Vector3d& other) { return (other - point).norm() < 1e-9; });
    const auto number = static_cast<int>(same - points.begin());
    if (same == points.end()) {
      points.push_back(point);
    }
    return number;
  };
  Mesh star;
  const auto add_cell = [&](const Vector3d& corner, const Vector3d& along, const Vector3d& across,
                            bool is_whole) {
    star.triangles.push_back({number_of(corner), number_of(corner + along), number_of(corner + across)});
    if (is_whole) {
      star.triangles.push_back(
          {number_of(corner + along), number_of(corner + along + across), number_of(corner + across)});
    }
  };
  const auto root_of = [](int arm) -> Vector3d {
    return hub_m * outwards(arm) - arm_width_m / 2 * aside(arm);
  };
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; i + j < cells; ++j) {
      const Vector3d along = (root_of(1) - root_of(0)) / cells;
      const Vector3d across = (root_of(2) - root_of(0)) / cells;
      add_cell(root_of(0) + i * along + j * across, along, across, i + j < cells - 1);
    }
  }
  for (int arm = 0; arm < 3; ++arm) {
    const Vector3d along = outwards(arm) * arm_length_m / (4 * cells);
    const Vector3d across = aside(arm) * arm_width_m / cells;
    for (int cell = 0; cell < 4 * cells * cells; ++cell) {
      const int row = cell / cells;
      add_cell(root_of(arm) + row * along + cell % cells * across, along, across, true);
    }
  }
  star.vertices = shapes::to_points(points);
  return star;
}

/// Raises the star by two layers, and its hub by one more for the mast. Each prism is cut by the order of its
/// corners' numbers, so neighbours agree on their common side.
Mesh raised(const Mesh& flat, int cells) {
  const auto count = static_cast<int>(flat.vertices.cols());
  const int hub_count = (cells + 1) * (cells + 2) / 2;  // They come first, as do the hub's triangles.
  const std::array heights_m{-star_thickness_m / 2, 0.0, star_thickness_m / 2, mast_m};
  Mesh solid;
  solid.vertices = flat.vertices.replicate(1, 4).leftCols(3 * count + hub_count);
  for (int vertex = 0; vertex < solid.vertices.cols(); ++vertex) {
    solid.vertices(2, vertex) = stand_m + heights_m.at(vertex / count);
  }
  for (int layer = 0; layer < 3; ++layer) {
    for (Triangle triangle :
         std::span(flat.triangles).first(layer < 2 ? flat.triangles.size() : cells * cells)) {
      std::ranges::sort(triangle);
      std::ranges::for_each(triangle, [&](int& corner) { corner += layer * count; });
      const auto [a, b, c] = triangle;
      solid.tetrahedra.insert(
          solid.tetrahedra.end(),
          {{a, b, c, c + count}, {a, b, b + count, c + count}, {a, a + count, b + count, c + count}});
    }
  }
  shapes::orient_volume(solid);
  return solid;
}

}  // namespace

RobotDesign tripod(int cells) {
  constexpr double mass_kg = 0.032;
  constexpr Range angles_rad{-2.0225, -0.0255};
  constexpr double stall_n_m = 0.15;  // About that of a hobby servo of 9 g.
  const Vector3d middle(0, 0, stand_m);
  RobotDesign design{raised(flat_star(cells), cells), typical_material("solid")};
  design.material.stiffness = 8e5;  // The tutorial's 800 is in kg, mm and s.
  design.material.poisson_ratio = 0.45;
  design.material.density = mass_kg / shapes::volume_of(design.shape);
  design.world.gravity = {0, 0, -physics::standard_gravity};
  design.tips = middle + mast_m * Vector3d::UnitZ();
  design.rigid_parts = {Capsule{middle - star_thickness_m * Vector3d::UnitZ(), design.tips, 2 * hub_m}};
  for (int arm = 0; arm < 3; ++arm) {
    const double clamped_m = hub_m + arm_length_m - clamp_m;
    design.actuators.push_back(
        {Motor{Plane{-outwards(arm), -clamped_m}, middle + (clamped_m + clamp_m / 2 - horn_m) * outwards(arm),
               aside(arm)},
         angles_rad,
         {-stall_n_m, stall_n_m}});
  }
  return design;
}

std::vector<SceneObject> tripod_stand(const RobotDesign& design, const Eigen::VectorXd& angles_rad) {
  const Colour casing(0.16, 0.22, 0.55);
  const Colour horn(0.9, 0.9, 0.9);
  std::vector<SceneObject> props;
  for (int arm = 0; arm < 3; ++arm) {
    const auto& [part, pivot, axis] = std::get<Motor>(design.actuators[arm].kind);
    const Vector3d hub = pivot + 0.014 * axis;
    const Vector3d end = Eigen::AngleAxisd(angles_rad[arm], axis) * (horn_m * outwards(arm));
    const Vector3d body = pivot + 0.025 * axis;
    props.push_back(limb(hub, hub + end, 0.003, 0.0025, horn));
    props.push_back(limb(body, {body.x(), body.y(), 0}, 0.008, 0.008, casing));
  }
  return props;
}

}  // namespace limber::simulation
