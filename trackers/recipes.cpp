#include "trackers/recipes.hpp"

#include <fmt/format.h>

#include <limber/error.hpp>

#include "trackers/level_set/level_set_follower.hpp"
#include "trackers/loop_follower.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/video_models.hpp"
#include "trackers/sensors/depth_sensor.hpp"
#include "trackers/sensors/video_sensor.hpp"

namespace limber {
namespace {

std::unique_ptr<Dynamics> implicit_euler(const Start& start, const Model& model) {
  return std::make_unique<ImplicitEuler>(model.body, start.surroundings, model.drag_s, model.steps_per_round);
}

/// In video a rod lies on a ground that faces the camera. Friction keeps a still part in place while another
/// part foreshortens.
std::unique_ptr<Dynamics> rod_on_ground(const Start& /*start*/, const Model& model) {
  constexpr double friction = 0.7;
  const Eigen::Vector3d away = Eigen::Vector3d::UnitZ();
  const Surroundings ground{standard_gravity * away, Plane{-away, -model.mesh.vertices.row(2).mean()},
                            friction};
  return std::make_unique<ImplicitEuler>(model.body, ground, model.drag_s, model.steps_per_round);
}

std::unique_ptr<Dynamics> constant_velocity(const Start& /*start*/, const Model& model) {
  return std::make_unique<ConstantVelocity>(model.body, model.coasting_s);
}

struct ModelChoice {
  std::string_view name;
  std::unique_ptr<Follower> (*make_follower)(const Opening&);
  // The rest is for a follower that runs the common loop.
  Model (*make_model)(const Start&) = nullptr;
  std::unique_ptr<Sensor> (*make_sensor)(const Frame&, const cv::Mat&, const TrackerOptions&) = depth_sensor;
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
       {{"levelset", one_level_set_each}, {"snake", one_loop_each, snake, region_sensor}},
       {{"inertia", implicit_euler}, {"none", constant_velocity}},
       false},
      {"curve",
       "an open curve in ordinary video: a cable, a worm, a guide wire",
       {{"polyline", one_loop_each, curve, filament_sensor}},
       {{"rod", rod_on_ground}, {"none", constant_velocity}},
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

void check_particles(int count, bool are_usable) {
  constexpr int fewest = 20;
  constexpr int most = 100'000;
  if (count != 0 && !are_usable) {
    throw InputError("particles are for snakes and curves: leave them out, or choose the model \"snake\"");
  }
  if (count != 0 && (count < fewest || count > most)) {
    throw InputError(fmt::format("there can be {} to {} particles, not {}: try 300", fewest, most, count));
  }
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
  const ModelChoice& model = chosen(recipe.models, opening.options.model, "model");
  check_particles(opening.options.particles, !recipe.needs_depth && model.make_model != nullptr);
  return model.make_follower(opening);
}

std::unique_ptr<Sensor> make_sensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options) {
  return chosen(recipe_of(options.object).models, options.model, "model").make_sensor(first, mask, options);
}

Model make_model(const Start& start) {
  return chosen(recipe_of(start.options.object).models, start.options.model, "model").make_model(start);
}

std::unique_ptr<Dynamics> make_dynamics(const Start& start, const Model& model) {
  return chosen(recipe_of(start.options.object).physics, start.options.physics, "physics").make(start, model);
}

}  // namespace limber
