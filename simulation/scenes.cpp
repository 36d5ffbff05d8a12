#include "simulation/scenes.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/primitives.hpp"
#include "simulation/scene_objects.hpp"

namespace limber::simulation {
namespace {

using Eigen::Vector3d;

/// In from beyond the image's lower edge, across the left half of the table, and out again.
Path sweep(double farthest_y_m) {
  constexpr double height_m = 0.15;
  return {{{-0.36, -0.52, height_m},
           {-0.28, farthest_y_m - 0.03, height_m},
           {-0.15, farthest_y_m, height_m},
           {-0.04, farthest_y_m - 0.06, height_m},
           {-0.06, -0.52, height_m}}};
}

/// One end of a hook is drawn across the middle, which closes it to a loop.
Scene dragged_rope() {
  constexpr int vertex_count = 100;
  constexpr double radius_m = 0.007;
  const Path hook{{{-0.37, -0.03, radius_m},
                   {-0.25, 0.1, radius_m},
                   {-0.1, -0.09, radius_m},
                   {0.12, -0.07, radius_m},
                   {0.32, -0.05, radius_m},
                   {0.31, 0.17, radius_m},
                   {0.1, 0.21, radius_m}}};
  Points samples(3, vertex_count);
  for (int i = 0; i < vertex_count; ++i) {
    samples.col(i) = hook.at(i / (vertex_count - 1.0));
  }
  Scene scene;
  scene.mesh = shapes::rope_of(shapes::resample(samples, vertex_count));
  scene.mesh.radius_m = radius_m;
  scene.body = physics::thin_body(scene.mesh, {.mass_kg = 0.07,
                                               .thickness_m = 2 * radius_m,
                                               .stretch = {.tension_n = 200, .compression_n = 200},
                                               .rigidity = 5e-5});
  scene.paint = braid;
  scene.grips = {{{{hook.at(1), {-0.02, 0.12, 0.04}, {-0.01, -0.06, 0.05}, {0.06, -0.19, 0.02}}}}};
  scene.wrist = sweep(-0.09);
  return scene;
}

/// A rectangle on the table, whose diagonals alternate so that it has no direction in which it folds best.
Mesh sheet(int columns, int rows, double spacing_m, double height_m) {
  Mesh mesh;
  mesh.vertices.resize(3, columns * rows);
  for (int vertex = 0; vertex < columns * rows; ++vertex) {
    const int column = vertex / rows;
    const int row = vertex % rows;
    mesh.vertices.col(vertex) << spacing_m * (column - (columns - 1) / 2.0),
        spacing_m * (row - (rows - 1) / 2.0), height_m;
    if (column > 0 && row > 0) {
      std::array cell{vertex - rows - 1, vertex - 1, vertex, vertex - rows};
      std::rotate(cell.begin(), cell.begin() + (column + row) % 2, cell.end());
      mesh.triangles.push_back({cell[0], cell[1], cell[2]});
      mesh.triangles.push_back({cell[0], cell[2], cell[3]});
    }
  }
  return mesh;
}

/// The far right corner is lifted and folded over towards the middle.
Scene folded_cloth() {
  constexpr double thickness_m = 0.003;
  Scene scene;
  scene.mesh = sheet(19, 15, 0.023, thickness_m / 2);
  scene.body = physics::thin_body(scene.mesh, {.mass_kg = 0.04,
                                               .thickness_m = thickness_m,
                                               .stretch = {.tension_n = 3, .compression_n = 1},
                                               .rigidity = 3e-5});
  scene.paint = floral_print;
  scene.grips = {
      {{{scene.mesh.vertices.rightCols<1>(), {0.17, 0.13, 0.11}, {0.07, 0.04, 0.15}, {-0.03, -0.07, 0.04}}}}};
  scene.wrist = sweep(-0.12);
  return scene;
}

/// A bar along x with rounded edges, which rests on the table.
Mesh bar(const Vector3d& size_m) {
  const double radius_m = size_m.z() / 2;
  const double end_m = size_m.x() / 2 - radius_m;
  const Points axis = shapes::resample(shapes::to_points({{-end_m, 0, 0}, {end_m, 0, 0}}), 25);
  Mesh mesh = tube(axis, radius_m, radius_m, {}).mesh;
  for (auto vertex : mesh.vertices.colwise()) {
    const Vector3d centre(std::clamp(vertex.x(), -end_m, end_m), 0, 0);
    const Vector3d squared_off = (vertex - centre) / (vertex - centre).lpNorm<5>();
    vertex = centre + Vector3d(0, 0, radius_m) +
             squared_off.cwiseProduct(Vector3d(radius_m, size_m.y() / 2, radius_m));
  }
  return mesh;
}

/// One end is held still while the other is lifted and bent away.
Scene bent_foam() {
  const Vector3d size_m(0.38, 0.09, 0.055);
  Scene scene;
  scene.mesh = bar(size_m);
  scene.body = physics::solid_body(shapes::enclose(scene.mesh, 200), 0.08,
                                   {.young_modulus_pa = 1.5e4, .poisson_ratio = 0.2});
  scene.paint = foam;
  const double top_m = size_m.z();
  scene.grips = {{{{{-0.16, 0, top_m}}}, 0.06},
                 {{{{0.17, 0, top_m}, {0.16, 0.05, top_m + 0.04}, {0.09, 0.16, top_m + 0.05}}}}};
  scene.wrist = sweep(-0.12);
  return scene;
}

}  // namespace

/// A uniform cubic B-spline, with each end given three times.
Vector3d Path::at(double progress) const {
  const int last = static_cast<int>(waypoints.size()) - 1;
  const double place = std::clamp(progress, 0.0, 1.0) * (last + 2);
  const auto span = static_cast<int>(place);
  const auto waypoint = [&](int i) { return waypoints[std::clamp(span + i, 0, last)]; };
  const double t = place - span;
  const double s = 1 - t;
  return (s * s * s * waypoint(-2) + (4 - 3 * t * t * (1 + s)) * waypoint(-1) +
          (4 - 3 * s * s * (1 + t)) * waypoint(0) + t * t * t * waypoint(1)) /
         6;
}

Scene make_scene(std::string_view object) {
  if (object == "rope") {
    return dragged_rope();
  }
  if (object == "cloth") {
    return folded_cloth();
  }
  if (object == "solid") {
    return bent_foam();
  }
  throw InputError(fmt::format("there is no simulated scene of \"{}\": choose rope, cloth or solid", object));
}

}  // namespace limber::simulation
