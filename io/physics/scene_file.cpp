#include "io/physics/scene_file.hpp"

#include <fmt/core.h>

#include <limber/physics/material_file.hpp>
#include <limber/shapes/mesh_io.hpp>

#include "physics/stepping/motion_model.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"
#include "trackers/files/toml_table.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

using Eigen::Vector3d;

constexpr int scene_format_version = 1;
constexpr int most_vertices = 20'000;

Vector3d vector_or(tracking::TomlTable& table, std::string_view key, const Vector3d& fallback) {
  return table.has(key) ? Vector3d(table.numbers(key, 3)) : fallback;
}

Mesh mesh_in(tracking::TomlTable& table, SceneFile& scene) {
  Mesh mesh = read_mesh(scene.inputs.emplace_back(table.path("file")));
  const double scale = table.number("scale", 1);
  if (!(scale > 0)) {
    table.refuse("scale", "is not positive. Give the file's unit in metres, such as 0.001.");
  }
  mesh.vertices = (scale * mesh.vertices).colwise() + vector_or(table, "shift", Vector3d::Zero());
  return mesh;
}

template <int count>
std::array<int, count> counts_in(tracking::TomlTable& table, std::string_view key, int least, int usual) {
  const Eigen::ArrayXd given =
      table.has(key) ? table.numbers(key, count) : Eigen::VectorXd::Constant(count, usual);
  if ((given != given.floor() || given < least).any() || (given + 2 - least).prod() > most_vertices) {
    table.refuse(key, fmt::format("will not do. Give whole numbers from {}, for at most {} vertices in all.",
                                  least, most_vertices));
  }
  std::array<int, count> counts{};
  std::ranges::transform(given, counts.begin(), [](double value) { return static_cast<int>(value); });
  return counts;
}

Mesh shape_in(tracking::TomlTable& table, SceneFile& scene) {
  if (scene.material.object == "rope") {
    const Points corners = table.lists("points", 3);
    if (corners.cols() < 2 || !(shapes::length_of(shapes::rope_of(corners)) > 0)) {
      table.refuse("points", "make no line. Give two or more places along the rope.");
    }
    return shapes::rope_of(shapes::resample(corners, table.whole_number("vertices", 2, most_vertices, 40)));
  }
  if (table.has("file")) {
    return mesh_in(table, scene);
  }
  const Vector3d corner = vector_or(table, "corner", Vector3d::Zero());
  if (scene.material.object == "cloth") {
    const Vector3d along = table.numbers("along", 3);
    const Vector3d across = table.numbers("across", 3);
    return shapes::sheet_of(corner, along, across, counts_in<2>(table, "vertices", 2, 15));
  }
  const Vector3d size = table.numbers("size", 3);
  if (!(size.minCoeff() > 0)) {
    table.refuse("size", "is not positive. Give the three sides in metres.");
  }
  return shapes::block_of(corner, size, counts_in<3>(table, "cells", 1, 6));
}

Volume volume_in(tracking::TomlTable& table, SceneFile& scene) {
  if (table.has("file")) {
    return mesh_in(table, scene);
  }
  if (table.has("normal")) {
    const Vector3d normal = table.numbers("normal", 3);
    return Plane{normal, normal.dot(vector_or(table, "point", Vector3d::Zero()))};
  }
  if (table.has("centre")) {
    return Sphere{table.numbers("centre", 3), table.number("radius_m")};
  }
  if (!table.has("from")) {
    table.refuse("normal",
                 "is missing. Give that for a plane, centre for a sphere, from and to for a capsule, or file "
                 "for a mesh.");
  }
  return Capsule{table.numbers("from", 3), table.numbers("to", 3), table.number("radius_m")};
}

/// Calls `read` with each table of a name, and then refuses what it did not read.
template <typename Read>
void for_each_table(tracking::TomlTable& parent, std::string_view key, Read read) {
  for (tracking::TomlTable& table : parent.tables(key)) {
    read(table);
    table.finish();
  }
}

/// Straight from waypoint to waypoint, and still before the first and after the last.
struct Route {
  explicit Route(tracking::TomlTable& table) : waypoints(table.lists("path", 4)) {
    for (int i = 1; i < waypoints.cols(); ++i) {
      if (!(waypoints(0, i) > waypoints(0, i - 1))) {
        table.refuse("path", "goes back in time. Give [time, x, y, z] with rising times.");
      }
    }
  }

  [[nodiscard]] Vector3d at(double time_s) const {
    const Eigen::Index next = (waypoints.row(0).array() <= time_s).count();
    if (next == 0 || next == waypoints.cols()) {
      return waypoints.col(std::max<Eigen::Index>(next - 1, 0)).tail<3>();
    }
    const Eigen::Vector4d way = waypoints.col(next) - waypoints.col(next - 1);
    return waypoints.col(next).tail<3>() - (waypoints(0, next) - time_s) / way[0] * way.tail<3>();
  }

  Eigen::Matrix4Xd waypoints;
};

void read_action(tracking::TomlTable& top, Episode& episode) {
  const double fps = top.number("fps", 30);
  const double frames = std::round(top.number("duration_s") * fps);
  if (!(fps > 0 && frames >= 1 && frames <= max_episode_frames)) {
    top.refuse("duration_s", fmt::format("and fps make {:g} frames. Give positive values that make 1 to {}.",
                                         frames, max_episode_frames));
  }
  std::vector<Measurement> instants(static_cast<std::size_t>(frames) + 1);
  for (std::size_t frame = 0; frame < instants.size(); ++frame) {
    instants[frame].time_s = static_cast<double>(frame) / fps;
    episode.frames.push_back(frame);
  }
  for_each_table(top, "grippers", [&](tracking::TomlTable& table) {
    const int id = episode.grippers.number_of(std::to_string(episode.grippers.all().size()));
    const Route route(table);
    const double from_s = table.number("from_s", 0);
    const double until_s = table.number("until_s", instants.back().time_s);
    if (!(from_s < until_s)) {
      table.refuse("from_s", "is not before until_s or the end. Give the times between which it holds.");
    }
    for (Measurement& instant : instants) {
      if (instant.time_s > from_s - 1e-9 && instant.time_s < until_s + 1e-9) {
        instant.handling.grippers.push_back({id, route.at(instant.time_s)});
      }
    }
  });
  for_each_table(top, "probes", [&](tracking::TomlTable& table) {
    const int id = episode.probes.number_of(std::to_string(episode.probes.all().size()));
    const Route route(table);
    const double radius_m = table.number("radius_m");
    for (Measurement& instant : instants) {
      instant.handling.probes[id] = {route.at(instant.time_s), radius_m};
    }
  });
  episode.experiment.setup.handling = instants.front().handling;
  episode.experiment.measurements.assign(instants.begin() + 1, instants.end());
}

Material material_for(tracking::TomlTable& top, SceneFile& scene) {
  const std::string object = top.word("object");
  if (object != "rope" && object != "cloth" && object != "solid") {
    top.refuse("object", R"(is missing or unknown. Write object = "rope", "cloth" or "solid".)");
  }
  Material material = !top.has("material") ? typical_material(object)
                      : top.has_table("material")
                          ? tracking::material_in(top.tables("material").front(), object)
                          : read_material(scene.inputs.emplace_back(top.path("material")), object);
  if (top.has("physics")) {
    material.physics = top.word("physics");
  }
  return material;
}

}  // namespace

SceneFile read_scene_file(const std::filesystem::path& file) {
  const toml::table parsed = tracking::read_toml(file);
  tracking::TomlTable top(parsed, file);
  recordings::require_known_version(file, top.number("format_version", 0), scene_format_version);
  SceneFile scene{.episode = {file}, .inputs = {file}};
  scene.material = material_for(top, scene);
  scene.options = {top.word("integrator"), top.number("step_s", 0),
                   top.whole_number("nodes", 0, most_vertices, 0), top.flag("touches_itself", true)};

  Setup& setup = scene.episode.experiment.setup;
  if (top.tables("shape").size() != 1) {
    top.refuse("shape", "must be there once. Describe the object under [shape].");
  }
  for_each_table(top, "shape", [&](tracking::TomlTable& table) {
    setup.shape = shape_in(table, scene);
    setup.velocity = vector_or(table, "velocity", Vector3d::Zero()).replicate(1, setup.shape.vertices.cols());
  });
  World& world = setup.world;
  world.gravity = vector_or(top, "gravity", {0, 0, -physics::standard_gravity});
  world.wind = vector_or(top, "wind", Vector3d::Zero());
  for_each_table(top, "obstacles",
                 [&](tracking::TomlTable& table) { world.obstacles.push_back(volume_in(table, scene)); });
  for_each_table(top, "pinned",
                 [&](tracking::TomlTable& table) { world.pinned.push_back(volume_in(table, scene)); });
  for_each_table(top, "tethers", [&](tracking::TomlTable& table) {
    world.tethers.push_back(
        {table.numbers("point", 3), table.numbers("anchor", 3), table.number("stiffness_n_per_m")});
  });
  read_action(top, scene.episode);
  top.finish();
  scene.episode.report_all_vertices();
  return scene;
}

}  // namespace limber::io
