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

Scene rope_along(const Path& path, int vertex_count, double radius_m) {
  Points samples(3, vertex_count);
  for (int i = 0; i < vertex_count; ++i) {
    samples.col(i) = path.at(i / (vertex_count - 1.0));
  }
  Scene scene;
  scene.mesh = shapes::rope_of(shapes::resample(samples, vertex_count));
  scene.mesh.radius_m = radius_m;
  scene.body = physics::thin_body(scene.mesh, {.mass_kg = 0.07,
                                               .thickness_m = 2 * radius_m,
                                               .stretch = {.tension_n = 200, .compression_n = 200},
                                               .rigidity = 5e-5});
  scene.paint = braid;
  return scene;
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
  Scene scene = rope_along(hook, vertex_count, radius_m);
  scene.grips = {{{{hook.at(1), {-0.02, 0.12, 0.04}, {-0.01, -0.06, 0.05}, {0.06, -0.19, 0.02}}}}};
  scene.wrist = sweep(-0.09);
  return scene;
}

/// A loose overhand knot, which both ends pull tighter.
Scene tightened_knot() {
  constexpr int vertex_count = 130;
  constexpr double radius_m = 0.007;
  // Three turns of a braid of two strands: out along one, back round the loop, and out along the other.
  Path knot{{{-0.24, -0.02, 0}, {-0.17, -0.03, 0},    {-0.12, 0, 0},      {-0.08, 0.03, 0},
             {-0.04, 0.02, 0},  {0, -0.03, 1},        {0.04, -0.08, 0.5}, {0.085, -0.06, 0},
             {0.085, 0.02, 0},  {0.07, 0.12, 0},      {0, 0.15, 0},       {-0.07, 0.12, 0},
             {-0.085, 0.02, 1}, {-0.085, -0.06, 0.5}, {-0.04, -0.08, 0},  {0, -0.03, 0},
             {0.04, 0.02, 0.5}, {0.08, 0.03, 1},      {0.12, 0, 0.5},     {0.17, -0.03, 0},
             {0.24, -0.02, 0}}};
  for (Vector3d& waypoint : knot.waypoints) {
    waypoint.z() = radius_m * (1 + 3.5 * waypoint.z());  // So far it has been 1 for an upper strand.
  }
  Scene scene = rope_along(knot, vertex_count, radius_m);
  scene.grips = {{{{knot.at(0), {-0.37, 0.02, 0.02}}}}, {{{knot.at(1), {0.37, 0.02, 0.02}}}}};
  scene.wrist = sweep(-0.3);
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

constexpr double cloth_thickness_m = 0.003;

Scene cloth_of(Mesh mesh) {
  Scene scene;
  scene.mesh = std::move(mesh);
  scene.body = physics::thin_body(scene.mesh, {.mass_kg = 0.04,
                                               .thickness_m = cloth_thickness_m,
                                               .stretch = {.tension_n = 3, .compression_n = 1},
                                               .rigidity = 3e-5});
  return scene;
}

/// A plain T-shirt, whose right sleeve is folded in.
Scene folded_shirt() {
  const Mesh rectangle = sheet(23, 17, 0.022, cloth_thickness_m / 2);
  std::vector<int> kept;
  for (int vertex = 0; vertex < rectangle.vertices.cols(); ++vertex) {
    const Vector3d at = rectangle.vertices.col(vertex);
    if ((std::abs(at.x()) < 0.14 || at.y() > 0.06) && std::hypot(at.x(), at.y() - 0.19) > 0.055) {
      kept.push_back(vertex);
    }
  }
  Scene scene = cloth_of(shapes::with_vertices(rectangle, kept));
  scene.paint = plain(Colour(0.25, 0.35, 0.7));
  scene.grips = {
      {{{{0.242, 0.132, cloth_thickness_m / 2}, {0.2, 0.13, 0.09}, {0.1, 0.11, 0.12}, {-0.02, 0.08, 0.04}}}}};
  scene.wrist = sweep(-0.12);
  return scene;
}

/// The far right corner is lifted and folded over towards the middle.
Scene folded_cloth() {
  Scene scene = cloth_of(sheet(19, 15, 0.023, cloth_thickness_m / 2));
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

std::string kind_in(const std::string& scene) {
  return scene == "knot" ? "rope" : scene == "shirt" ? "cloth" : scene;
}

Scene make_scene(std::string_view object) {
  if (object == "rope") {
    return dragged_rope();
  }
  if (object == "cloth") {
    return folded_cloth();
  }
  if (object == "knot") {
    return tightened_knot();
  }
  if (object == "shirt") {
    return folded_shirt();
  }
  if (object == "solid") {
    return bent_foam();
  }
  throw InputError(fmt::format("there is no simulated scene of \"{}\": choose rope, cloth or solid", object));
}

}  // namespace limber::simulation
