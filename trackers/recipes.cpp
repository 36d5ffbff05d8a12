#include "trackers/recipes.hpp"

#include <fmt/format.h>

#include <limber/error.hpp>

#include "physics/bending.hpp"
#include "shapes/geometry.hpp"
#include "trackers/cues/depth.hpp"
#include "trackers/cues/free_space.hpp"
#include "trackers/cues/silhouette.hpp"
#include "trackers/cues/texture.hpp"
#include "trackers/cues/tube.hpp"
#include "trackers/level_set/level_set_follower.hpp"
#include "trackers/loop_follower.hpp"
#include "trackers/start/alignment.hpp"
#include "trackers/start/rope.hpp"
#include "trackers/start/solid.hpp"
#include "trackers/start/surface.hpp"

namespace limber {
namespace {

constexpr int cloth_vertices = 250;
constexpr int solid_front_vertices = 600;
constexpr int most_lattice_nodes = 300;

/// The mass of nodes whose velocity unknown forces change by about `surprise_m_per_s` from frame to frame.
double mass_of(const Points& nodes, double surprise_m_per_s) {
  return static_cast<double>(nodes.cols()) / square(surprise_m_per_s);
}

/// The modulus of links whose strain is typically `strain`.
double modulus_for(double strain, double spacing_m) {
  return 1 / (square(strain) * spacing_m);
}

/// In one frame, a link turns about `turn_rad` and a hinge bends about `bend_rad` more than predicted.
std::vector<Coherence> coherence_of(const Mesh& nodes, const std::vector<Segment>& links, double turn_rad,
                                    double bend_rad) {
  std::vector<Coherence> coherence;
  for (const Segment& link : links) {
    coherence.push_back({{{link[0], -1}, {link[1], 1}}, turn_rad * span_of(link, nodes.vertices).norm()});
  }
  for (const Hinge& hinge : hinges_of(nodes)) {
    coherence.push_back({hinge.turn, bend_rad});
  }
  return coherence;
}

void add_surface_cues(Model& model) {
  model.cues.push_back(std::make_unique<DepthCue>());
  model.cues.push_back(std::make_unique<SilhouetteCue>(model.mesh));
  model.cues.push_back(std::make_unique<FreeSpaceCue>());
  model.cues.push_back(std::make_unique<TextureCue>());
}

void refuse_shape(const Start& start) {
  if (start.options.shape) {
    throw InputError(fmt::format("a {} is built from its mask: leave the shape out, or track it as a solid",
                                 start.options.object));
  }
}

Model rope(const Start& start) {
  refuse_shape(start);
  Model model;
  model.mesh = rope_from_mask(start.frame, start.frame.object);
  const double spacing_m = mean_length(model.mesh.segments, model.mesh.vertices);
  const double modulus = modulus_for(0.013, spacing_m);
  model.mapping = std::make_unique<IdentityMapping>();
  model.body =
      thin_body(model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.3),
                             .thickness_m = 2 * model.mesh.radius_m,
                             .stretch = {.tension_n = modulus, .compression_n = modulus_for(0.02, spacing_m)},
                             .rigidity = spacing_m / square(0.3)});
  model.coherence = coherence_of(model.mesh, model.mesh.segments, 0.15, 0.1);
  model.cues.push_back(std::make_unique<TubeCue>());
  model.cues.push_back(std::make_unique<FreeSpaceCue>());
  model.rounds = 8;
  model.steps_per_round = 2;
  model.drag_s = 0.15;
  model.coasting_s = 0.02;
  model.size_name = "length_m";
  model.size_of = length_of;
  return model;
}

Model cloth(const Start& start) {
  refuse_shape(start);
  Model model;
  model.mesh = surface_from_mask(start.frame, start.frame.object, cloth_vertices);
  const std::vector<Segment> links = links_of(model.mesh);
  const double spacing_m = mean_length(links, model.mesh.vertices);
  model.mapping = std::make_unique<IdentityMapping>();
  model.body = thin_body(model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.4),
                                      .thickness_m = 0.15 * spacing_m,
                                      .stretch = {.tension_n = modulus_for(0.03, spacing_m),
                                                  .compression_n = modulus_for(0.05, spacing_m),
                                                  .strain_limit = 0.05,
                                                  .beyond_limit_n = modulus_for(0.015, spacing_m)},
                                      .rigidity = 1 / square(0.7),
                                      .yield_rad = 0.3});
  model.coherence = coherence_of(model.mesh, links, 0.4, 0.3);
  add_surface_cues(model);
  model.rounds = 5;
  model.steps_per_round = 1;
  model.drag_s = 0.1;
  model.coasting_s = 0.3;
  model.size_name = "area_m2";
  model.size_of = area_of;
  return model;
}

Model solid(const Start& start) {
  Model model;
  const auto& [frame, surroundings, options] = start;
  model.mesh = options.shape ? align_to_mask(*options.shape, frame, frame.object, surroundings.table)
                             : complete_solid(surface_from_mask(frame, frame.object, solid_front_vertices),
                                              frame, surroundings.table);
  const Lattice lattice = enclose(model.mesh, most_lattice_nodes);
  model.mapping = std::make_unique<BarycentricMapping>(lattice.embedding);
  model.body = solid_body(
      lattice, mass_of(lattice.nodes, 0.2),
      {.young_modulus_pa = 1 / (square(0.06) * std::pow(lattice.spacing_m, 3)), .poisson_ratio = 0.3});
  model.coherence = coherence_of(model.body.rest, model.body.couplings, 0.2, 0);
  add_surface_cues(model);
  model.rounds = 4;
  model.steps_per_round = 1;
  model.drag_s = 0.05;
  model.coasting_s = 0.05;
  model.size_name = "volume_m3";
  model.size_of = volume_of;
  return model;
}

std::unique_ptr<Dynamics> implicit_euler(const Start& start, const Model& model) {
  return std::make_unique<ImplicitEuler>(model.body, start.surroundings, model.drag_s,
                                         model.steps_per_round);
}

std::unique_ptr<Dynamics> constant_velocity(const Start& /*start*/, const Model& model) {
  return std::make_unique<ConstantVelocity>(model.body, model.coasting_s);
}

struct ModelChoice {
  std::string_view name;
  std::unique_ptr<Follower> (*make_follower)(const Opening&);
  Model (*make_model)(const Start&) = nullptr;  ///< For a follower that runs the common loop.
};

struct PhysicsChoice {
  std::string_view name;
  std::unique_ptr<Dynamics> (*make)(const Start&, const Model&);
};

struct Recipe {
  std::string_view name;
  std::string_view description;
  std::vector<ModelChoice> models;
  std::vector<PhysicsChoice> physics;
  bool needs_depth = true;
};

const std::vector<Recipe>& recipes() {
  static const std::vector<Recipe> table{
      {"rope",
       "a rope, cable or hose",
       {{"polyline", one_loop_each, rope}},
       {{"rod", implicit_euler}, {"none", constant_velocity}}},
      {"cloth",
       "a cloth or any thin sheet",
       {{"mesh", one_loop_each, cloth}},
       {{"sheet", implicit_euler}, {"none", constant_velocity}}},
      {"solid",
       "a soft solid",
       {{"lattice", one_loop_each, solid}},
       {{"corotational", implicit_euler}, {"none", constant_velocity}}},
      {"outline",
       "a closed region in ordinary video",
       {{"levelset", one_level_set_each}},
       {{"none", constant_velocity}},
       false},
  };
  return table;
}

template <typename Named>
std::vector<std::string_view> names_of(const std::vector<Named>& list) {
  std::vector<std::string_view> names(list.size());
  std::ranges::transform(list, names.begin(), &Named::name);
  return names;
}

template <typename Named>
const Named& named(const std::vector<Named>& list, std::string_view name, std::string_view what) {
  const auto found = std::ranges::find(list, name, &Named::name);
  if (found == list.end()) {
    throw InputError(
        fmt::format("there is no {} \"{}\" here: choose {}", what, name, fmt::join(names_of(list), " or ")));
  }
  return *found;
}

template <typename Choice>
const Choice& chosen(const std::vector<Choice>& choices, std::string_view name, std::string_view what) {
  return name.empty() ? choices.front() : named(choices, name, what);
}

const Recipe& recipe_of(std::string_view object) {
  return named(recipes(), object, "object");
}

}  // namespace

std::vector<ObjectKind> object_kinds() {
  std::vector<ObjectKind> kinds;
  for (const Recipe& recipe : recipes()) {
    kinds.push_back({recipe.name, recipe.description, names_of(recipe.models), names_of(recipe.physics),
                     recipe.needs_depth});
  }
  return kinds;
}

bool needs_depth(std::string_view object) {
  return recipe_of(object).needs_depth;
}

std::unique_ptr<Follower> make_follower(const Opening& opening) {
  const Recipe& recipe = recipe_of(opening.options.object);
  chosen(recipe.physics, opening.options.physics, "physics");  // Not every follower asks for it.
  return chosen(recipe.models, opening.options.model, "model").make_follower(opening);
}

Model make_model(const Start& start) {
  return chosen(recipe_of(start.options.object).models, start.options.model, "model").make_model(start);
}

std::unique_ptr<Dynamics> make_dynamics(const Start& start, const Model& model) {
  return chosen(recipe_of(start.options.object).physics, start.options.physics, "physics").make(start, model);
}

}  // namespace limber
