#include "trackers/models/recipes.hpp"

#include <fmt/ranges.h>

#include <limber/error.hpp>

#include "shapes/parametric/curves.hpp"
#include "shapes/parametric/sheets.hpp"
#include "shapes/parametric/solids.hpp"
#include "shapes/parametric/t_spline.hpp"
#include "trackers/cells/cells_backend.hpp"
#include "trackers/correlation/correlated_backend.hpp"
#include "trackers/correlation/regression.hpp"
#include "trackers/estimation/material_motion_model.hpp"
#include "trackers/estimation/registration_backend.hpp"
#include "trackers/level_set/level_set_backend.hpp"
#include "trackers/models/cloth_model.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/landmark_models.hpp"
#include "trackers/models/mixed_kinds.hpp"
#include "trackers/models/parametric_models.hpp"
#include "trackers/models/patch_model.hpp"
#include "trackers/models/plugged.hpp"
#include "trackers/models/simplex_model.hpp"
#include "trackers/models/video_models.hpp"
#include "trackers/observation/depth_sensor.hpp"
#include "trackers/observation/exposure.hpp"
#include "trackers/observation/video_sensor.hpp"

namespace limber::tracking {
namespace {

std::unique_ptr<physics::MotionModel> implicit_euler(const Start& start, const Model& model) {
  return std::make_unique<physics::ImplicitEuler>(model.body, start.environment, model.drag_s,
                                                  model.steps_per_round);
}

/// In video a rod lies on a ground that faces the camera. Friction keeps a still part in place while another
/// part foreshortens.
std::unique_ptr<physics::MotionModel> rod_on_ground(const Start& /*start*/, const Model& model) {
  constexpr double friction = 0.7;
  const Eigen::Vector3d away = Eigen::Vector3d::UnitZ();
  const physics::Environment ground{physics::standard_gravity * away,
                                    Plane{-away, -model.mesh.vertices.row(2).mean()}, friction};
  return std::make_unique<physics::ImplicitEuler>(model.body, ground, model.drag_s, model.steps_per_round);
}

std::unique_ptr<physics::MotionModel> with_material(const Start& start, const Model& model) {
  Material material = start.options.material.value_or(typical_material(start.options.object));
  material.physics = chosen_physics(start.options);
  return std::make_unique<MaterialMotionModel>(start, model, material);
}

std::unique_ptr<physics::MotionModel> constant_velocity(const Start& /*start*/, const Model& model) {
  return std::make_unique<physics::ConstantVelocity>(model.body, model.coasting_s);
}

/// For nodes that are parameters and not places, on which neither gravity nor a table can act.
std::unique_ptr<physics::MotionModel> inertia_and_prior(const Start& /*start*/, const Model& model) {
  return std::make_unique<physics::ImplicitEuler>(model.body, physics::Environment(), model.drag_s, 1);
}

std::unique_ptr<Sensor> landmark_sensor(const Frame& first, const cv::Mat& mask,
                                        const TrackerOptions& options) {
  return is_found_by_region(options.shape) ? colour_sensor(first, mask, options)
                                           : plain_sensor(first, mask, options);
}

struct PhysicsChoice {
  std::string_view name;
  std::unique_ptr<physics::MotionModel> (*make)(const Start&, const Model&);
};

/// The alternatives of Shape, in order.
enum Given { no_shape, given_mesh, learned_shape, given_template, own_shape };

struct ModelChoice {
  std::string_view name;
  std::string_view description;
  MakeModel make_model;  ///< Empty for level sets and cells, which have loops of their own.
  std::vector<Given> takes{no_shape};
  PhysicsChoice physics{"inertia", inertia_and_prior};
  bool takes_material =
      false;  ///< Its nodes are places in space, so any of the physical models can move them.
};

/// What a kind of object is found by.
enum class Modality { depth, region, line, texture, shape, detection };

struct Recipe {
  std::string_view name;
  std::string_view description;
  Modality modality;
  std::unique_ptr<Sensor> (*make_sensor)(const Frame&, const cv::Mat&, const TrackerOptions&);
  std::vector<ModelChoice> models;
};

const std::vector<Recipe>& recipes() {
  constexpr std::string_view of_modes = "the modes of a learned shape";
  constexpr std::string_view of_own = "a ParametricShape of your own, from C++";
  constexpr std::string_view of_bezier = "cubic Bezier pieces";
  constexpr std::string_view of_subdivision = "a Catmull-Clark control polygon";
  constexpr std::string_view of_nurbs = "a rational B-spline";
  constexpr std::string_view of_t_spline = "a T-spline surface, refined locally";
  // clang-format off
  static const std::vector<Recipe> table{
      {"rope", "a rope, cable or hose", Modality::depth, depth_sensor, {
          {"polyline", "a chain of free points", rope, {no_shape}, {"rod", implicit_euler}, true},
          {"eigenmodes", of_modes, rope_as(), {learned_shape}},
          {"own", of_own, rope_as(), {own_shape}}}},
      {"cloth", "a cloth or any thin sheet", Modality::depth, depth_sensor, {
          {"mesh", "free triangles", cloth, {no_shape, given_mesh}, {"sheet", implicit_euler}, true},
          {"spline", "a B-spline surface", cloth_as(shapes::spline_sheet)},
          {"tspline", of_t_spline, cloth_as(shapes::t_spline_sheet)},
          {"gas", "a growing neural gas, for any topology", cloth_as(shapes::gas_sheet)},
          {"eigenmodes", of_modes, cloth_as(), {learned_shape}},
          {"own", of_own, cloth_as(), {own_shape}}}},
      {"solid", "a soft solid", Modality::depth, depth_sensor, {
          {"lattice", "a surface in tetrahedra", solid, {no_shape, given_mesh}, {"corotational", implicit_euler}, true},
          {"quadric", "an ellipsoid", solid_as(shapes::quadric_solid)},
          {"superquadric", "with bending, tapering and local displacement", solid_as(shapes::superquadric_solid)},
          {"hyperquadric", "the same for any convex form, such as a wedge", solid_as(shapes::hyperquadric_solid)},
          {"simplex", "a simplex mesh that keeps its shape", simplex_solid, {no_shape}, {"shell", implicit_euler}},
          {"harmonics", "spherical harmonics", solid_as(shapes::harmonic_solid)},
          {"freeform", "a surface in a Bernstein lattice", solid_as(shapes::free_form_solid)},
          {"skeleton", "a surface skinned to a chain of bones", solid_as(shapes::skinned_solid)},
          {"eigenmodes", of_modes, solid_as(), {learned_shape}},
          {"own", of_own, solid_as(), {own_shape}}}},
      {"outline", "a closed region", Modality::region, region_sensor, {
          {"levelset", "splits, merges and keeps holes", nullptr, {no_shape, learned_shape}},
          {"snake", "an active contour", snake, {no_shape}, {"inertia", implicit_euler}},
          {"bezier", of_bezier, outline_as(shapes::bezier_curve)},
          {"subdivision", of_subdivision, outline_as(shapes::subdivision_curve)},
          {"nurbs", of_nurbs, outline_as(shapes::nurbs_curve)},
          {"fourier", "elliptic Fourier descriptors", outline_as(shapes::fourier_curve)},
          {"algebraic", "the oval of a quartic", outline_as(shapes::algebraic_curve)},
          {"eigenmodes", of_modes, outline_as(), {learned_shape}},
          {"own", of_own, outline_as(), {own_shape}}}},
      {"curve", "an open curve: a cable, a worm, a guide wire", Modality::line, filament_sensor, {
          {"polyline", "a chain of free points", curve, {no_shape}, {"rod", rod_on_ground}},
          {"bezier", of_bezier, curve_as(shapes::bezier_curve)},
          {"subdivision", of_subdivision, curve_as(shapes::subdivision_curve)},
          {"nurbs", of_nurbs, curve_as(shapes::nurbs_curve)},
          {"eigenmodes", of_modes, curve_as(), {learned_shape}},
          {"own", of_own, curve_as(), {own_shape}}}},
      {"patch", "a textured surface", Modality::texture, texture_sensor, {
          {"mesh", "free triangles", patch_as(), {no_shape}, {"membrane", implicit_euler}},
          {"tspline", of_t_spline, patch_as(shapes::t_spline_sheet)}}},
      {"landmarks", "a shape that limber has learned or been told", Modality::shape, landmark_sensor, {
          {"eigenmodes", "an active shape model", learned_landmarks, {learned_shape}},
          {"template", "circles, parabolas and splines", template_landmarks, {given_template}}}},
      {"cells", "a population that divides, arrives and leaves", Modality::detection, nullptr, {
          {"regions", "found in every frame, and linked", nullptr}}}};
  // clang-format on
  return table;
}

std::vector<PhysicsChoice> physics_of(std::string_view object, const ModelChoice& model) {
  std::vector<PhysicsChoice> choices{model.physics, {"none", constant_velocity}};
  for (const PhysicsModel& other :
       model.takes_material ? physics_models(object) : std::vector<PhysicsModel>()) {
    if (other.is_general && other.name != model.physics.name) {
      choices.push_back({other.name, with_material});
    }
  }
  return choices;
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

void check_particles(int count, bool are_usable) {
  constexpr int fewest = 20;
  constexpr int most = 100'000;
  if (count != 0 && !are_usable) {
    throw InputError(
        "particles are not for depth, patches, cells or the level set, which is an outline's usual model: "
        "leave them out, or for an outline choose the model \"snake\"");
  }
  if (count != 0 && (count < fewest || count > most)) {
    throw InputError(fmt::format("there can be {} to {} particles, not {}: try 300", fewest, most, count));
  }
}

void check_gauge(std::optional<double> gauge_px, bool is_usable) {
  constexpr double longest_px = 8192;  // The side of the largest image.
  if (gauge_px && !is_usable) {
    throw InputError("only a patch has a gauge length: leave it out");
  }
  if (gauge_px && !(*gauge_px >= dic::least_gauge && *gauge_px <= longest_px)) {
    throw InputError(fmt::format("the gauge length is {:g} pixels: give {} to {}, or leave it to the data",
                                 *gauge_px, dic::least_gauge, longest_px));
  }
}

void check_plugins(const TrackerOptions& options, bool are_usable) {
  const auto& [cues, energies, motion_model] = options.plugins;
  if (!options.plugins.empty() && !are_usable) {
    throw InputError(
        "plug-ins are not for the level set or cells, which have no vertices of their own: leave them out, "
        "or for an outline choose the model \"snake\"");
  }
  if (std::ranges::count(cues, nullptr) + std::ranges::count(energies, nullptr) > 0) {
    throw InputError("a plug-in is a null pointer: leave it out");
  }
  if (motion_model && (options.material || options.learns_material)) {
    throw InputError("a material and a motion model of your own both predict: leave one out");
  }
}

/// The kinds of a mixed scene all need depth, so any stands for them.
const Recipe& recipe_of(std::string_view object) {
  return named(recipes(), is_mixed(object) ? kinds_by_label(object).begin()->second : std::string(object),
               "object");
}

/// Without a name, the first that takes the shape given.
const ModelChoice& model_for(const TrackerOptions& options) {
  constexpr std::array<std::string_view, std::variant_size_v<Shape>> shapes{
      "no shape", "a mesh", "a learned shape", "a template", "a ParametricShape"};
  const Recipe& recipe = recipe_of(options.object);
  const auto takes_it = [&](const ModelChoice& model) {
    return std::ranges::count(model.takes, static_cast<Given>(options.shape.index())) > 0;
  };
  const auto first = std::ranges::find_if(recipe.models, takes_it);
  const ModelChoice& model = !options.model.empty()         ? named(recipe.models, options.model, "model")
                             : first != recipe.models.end() ? *first
                                                            : recipe.models.front();
  if (!takes_it(model)) {
    std::vector<std::string_view> wanted(model.takes.size());
    std::ranges::transform(model.takes, wanted.begin(), [&](Given given) { return shapes.at(given); });
    throw InputError(fmt::format("the {} model \"{}\" was given {}: give it {}, or choose another",
                                 recipe.name, model.name, shapes.at(options.shape.index()),
                                 fmt::join(wanted, " or ")));
  }
  return model;
}

PhysicsChoice physics_for(const TrackerOptions& options) {
  const ModelChoice& model = model_for(options);
  const bool has_material = options.material || options.learns_material;
  if (has_material && (!model.takes_material || options.physics == "none")) {
    throw InputError(
        "a material is for the default model of a rope, cloth or solid, with physics: leave it out, or "
        "choose those");
  }
  if (options.material && options.material->object != options.object) {
    throw InputError(
        fmt::format("the material is not a {}'s: give one that was made for it", options.object));
  }
  const std::vector<PhysicsChoice> choices = physics_of(recipe_of(options.object).name, model);
  const std::string& name =
      options.physics.empty() && options.material ? options.material->physics : options.physics;
  const PhysicsChoice choice = name.empty() ? choices.front() : named(choices, name, "physics");
  return {choice.name, has_material ? with_material : choice.make};
}

}  // namespace

std::string_view chosen_model(const TrackerOptions& options) {
  return is_mixed(options.object) ? "" : model_for(options).name;
}

std::string_view chosen_physics(const TrackerOptions& options) {
  return is_mixed(options.object) && options.physics.empty() ? "" : physics_for(options).name;
}

bool uses_material(const TrackerOptions& options) {
  return physics_for(options).make == with_material;
}

bool takes_partial_masks(const TrackerOptions& options) {
  return !model_for(options).make_model;
}

bool has_field(std::string_view object) {
  return recipe_of(object).modality == Modality::texture;
}

bool has_landmarks(std::string_view object) {
  return recipe_of(object).modality == Modality::shape;
}

bool is_found_by_masks(std::string_view object) {
  return needs_depth(object) || recipe_of(object).modality == Modality::region;
}

bool needs_depth(std::string_view object) {
  return recipe_of(object).modality == Modality::depth;
}

bool is_population(std::string_view object) {
  return recipe_of(object).modality == Modality::detection;
}

bool takes_box_whole(const TrackerOptions& options) {
  const Modality modality = recipe_of(options.object).modality;
  return modality == Modality::texture || (modality == Modality::shape && !is_found_by_region(options.shape));
}

std::unique_ptr<Backend> make_backend(const BackendInputs& inputs) {
  const bool has_common_loop = static_cast<bool>(model_for(inputs.options).make_model);
  physics_for(inputs.options);  // Not every backend asks for it.
  if (inputs.options.length_m && inputs.options.object != "rope") {
    throw InputError("only a rope can be completed to a length: leave the length out");
  }
  check_plugins(inputs.options, has_common_loop);
  const bool is_textured = has_field(inputs.options.object);
  check_gauge(inputs.options.gauge_px, is_textured);
  check_particles(inputs.options.particles,
                  has_common_loop && !needs_depth(inputs.options.object) && !is_textured);
  if (is_population(inputs.options.object)) {
    return one_population(inputs);
  }
  if (!inputs.options.edits.parents.empty() || !inputs.options.edits.joins.empty()) {
    throw InputError("only cells have a lineage to edit: leave the edits out");
  }
  auto backend = with_steady_exposure(inputs, has_common_loop ? one_loop_each : one_level_set_each);
  return is_textured ? with_fields(inputs, std::move(backend)) : std::move(backend);
}

std::unique_ptr<Sensor> make_sensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options) {
  return recipe_of(options.object).make_sensor(first, mask, options);
}

Model make_model(const Start& start) {
  return model_for(start.options).make_model(start);
}

std::unique_ptr<physics::MotionModel> make_motion_model(const Start& start, const Model& model) {
  const auto& own = start.options.plugins.motion_model;
  return own ? plugged_motion_model(own, model, start.to_loop)
             : physics_for(start.options).make(start, model);
}

}  // namespace limber::tracking

namespace limber {

std::vector<ObjectKind> object_kinds() {
  std::vector<ObjectKind> kinds;
  for (const tracking::Recipe& recipe : tracking::recipes()) {
    kinds.push_back({recipe.name, recipe.description, {}, tracking::needs_depth(recipe.name)});
    for (const tracking::ModelChoice& model : recipe.models) {
      kinds.back().models.push_back(
          {model.name, model.description, tracking::names_of(tracking::physics_of(recipe.name, model))});
    }
  }
  return kinds;
}

}  // namespace limber
