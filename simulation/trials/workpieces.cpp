#include "simulation/trials/workpieces.hpp"

#include "physics/stepping/motion_model.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"

namespace limber::simulation {
namespace {

using Eigen::AlignedBox3d;
using Eigen::Vector3d;

/// It lies in an arc, and is held at both ends.
void lay_rope(Workpiece& piece) {
  constexpr int vertex_count = 61;
  constexpr double radius_m = 0.007;
  constexpr double bend_m = 0.26;
  Points arc(3, vertex_count);
  for (int i = 0; i < vertex_count; ++i) {
    const double angle = 2.4 * i / (vertex_count - 1) - 1.2;
    arc.col(i) << bend_m * std::sin(angle), bend_m * (0.7 - std::cos(angle)), radius_m;
  }
  piece.setup.shape = shapes::rope_of(arc);
  piece.setup.shape.radius_m = radius_m;
  piece.setup.handling.grippers = {{0, arc.col(0)}, {1, arc.col(vertex_count - 1)}};
  piece.paint = braid;
  piece.moves = {AlignedBox3d(Vector3d(-0.04, -0.08, 0), Vector3d(0.08, 0.12, 0.12)),
                 AlignedBox3d(Vector3d(-0.08, -0.08, 0), Vector3d(0.04, 0.12, 0.12))};
}

/// It is held at its two far corners.
void lay_cloth(Workpiece& piece) {
  const Vector3d corner(-0.17, -0.15, piece.material.thickness_m / 2);
  const Vector3d along(0.34, 0, 0);
  const Vector3d across(0, 0.26, 0);
  piece.setup.shape = shapes::sheet_of(corner, along, across, {17, 13});
  piece.setup.handling.grippers = {{0, corner + across}, {1, corner + across + along}};
  piece.paint = floral_print;
  piece.moves = {AlignedBox3d(Vector3d(0, -0.03, 0.03), Vector3d(0.04, 0.1, 0.14)),
                 AlignedBox3d(Vector3d(-0.04, -0.03, 0.03), Vector3d(0, 0.1, 0.14))};
}

/// One end is clamped, and the other held from above.
void lay_foam(Workpiece& piece) {
  piece.setup.shape = shapes::block_of({-0.17, -0.03, 0}, {0.34, 0.06, 0.045}, {17, 4, 3});
  piece.setup.world.pinned = {Plane{Vector3d::UnitX(), -0.14}};
  piece.setup.handling.grippers = {{0, {0.15, 0, 0.045}}};
  piece.paint = foam;
  piece.moves = {AlignedBox3d(Vector3d(-0.04, -0.12, 0), Vector3d(-0.015, 0.12, 0.09))};
}

}  // namespace

Workpiece make_workpiece(std::string_view object) {
  Workpiece piece{{}, typical_material(object), {}, {}};
  piece.setup.world = {.gravity = {0, 0, -physics::standard_gravity}, .obstacles = {Plane{}}};
  (object == "rope" ? lay_rope : object == "cloth" ? lay_cloth : lay_foam)(piece);
  return piece;
}

}  // namespace limber::simulation
