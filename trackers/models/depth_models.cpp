#include "trackers/models/depth_models.hpp"

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/mesh/rods.hpp"
#include "shapes/query/crossings.hpp"
#include "trackers/cues/circulation.hpp"
#include "trackers/cues/depth.hpp"
#include "trackers/cues/distance.hpp"
#include "trackers/cues/free_space.hpp"
#include "trackers/cues/silhouette.hpp"
#include "trackers/cues/stripes.hpp"
#include "trackers/cues/texture.hpp"
#include "trackers/cues/traction.hpp"
#include "trackers/cues/tube.hpp"
#include "trackers/initialisation/alignment.hpp"
#include "trackers/initialisation/completion.hpp"
#include "trackers/initialisation/overpasses.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/initialisation/rope_growth.hpp"
#include "trackers/initialisation/solid.hpp"
#include "trackers/initialisation/surface.hpp"
#include "trackers/models/priors.hpp"

namespace limber::tracking {
namespace {

constexpr int solid_front_vertices = 600;
constexpr int most_lattice_nodes = 300;

}  // namespace

void add_tube_cues(Model& model, bool is_whole) {
  model.cues.push_back(std::make_unique<TubeCue>(is_whole));
  model.cues.push_back(std::make_unique<FreeSpaceCue>());
  model.cues.push_back(std::make_unique<StripesCue>());
  model.cues.push_back(std::make_unique<DistanceCue>());
}

void add_surface_cues(Model& model, bool has_layers) {
  model.cues.push_back(std::make_unique<DepthCue>(has_layers));
  model.cues.push_back(std::make_unique<SilhouetteCue>(model.mesh));
  model.cues.push_back(std::make_unique<FreeSpaceCue>());
  model.cues.push_back(std::make_unique<TextureCue>());
  model.cues.push_back(std::make_unique<DistanceCue>());
}

bool may_grow(const TrackerOptions& options) {
  return !uses_material(options) && options.plugins.empty();
}

Measure area_measure(const Mesh& sheet) {
  return {"area_m2", shapes::area_of(sheet)};
}

Measure volume_measure(const Mesh& surface) {
  return {"volume_m3", shapes::volume_of(surface)};
}

namespace {

/// More of it may come out of `hiding`, beyond its last vertex.
Model rope_of(Mesh rest, const physics::Environment& environment,
              const std::optional<OccludedSpace>& hiding) {
  Model model;
  model.mesh = std::move(rest);
  const double spacing_m = shapes::mean_length(model.mesh.segments, model.mesh.vertices);
  const double modulus = modulus_for(0.013, spacing_m);
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  model.body = physics::thin_body(
      model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.3 * environment.scale),
                   .thickness_m = 2 * model.mesh.radius_m,
                   .stretch = {.tension_n = modulus, .compression_n = modulus_for(0.02, spacing_m)},
                   .rigidity = spacing_m / square(0.3),
                   .yield_rad = 0.4});
  model.coherence = coherence_of(model.mesh, model.mesh.segments, 0.15, 0.1);
  add_tube_cues(model, !hiding);
  if (const auto& table = environment.table; table && shapes::is_loop(model.mesh)) {
    model.priors.push_back(std::make_unique<CirculationCue>(*table, environment.scale));
  } else if (table) {
    model.priors.push_back(std::make_unique<TractionCue>(*table, model.mesh.vertices, environment.scale));
  }
  if (hiding) {
    model.growth = [spacing_m, space = *hiding](const Mesh& chain, const View& view, Sensor& sensor) {
      // So far the frame has been segmented only near the model, and all seems to end there.
      return rope_beyond_tip(chain, view, spacing_m, space)
                 ? rope_beyond_tip(chain, view.against(sensor.survey(view)), spacing_m, space)
                 : std::nullopt;
    };
  }
  model.remade = [environment, hiding](Mesh grown, bool is_whole) {
    return rope_of(std::move(grown), environment, is_whole ? std::nullopt : hiding);
  };
  model.rounds = 8;
  model.steps_per_round = 2;
  model.drag_s = 0.15;
  model.coasting_s = 0.02;
  // The image does not tell how much rope a knot takes, nor how far a ring has run round.
  const bool is_knotted =
      shapes::crossings_of(model.mesh.segments, model.mesh.vertices.colwise().hnormalized()).size() >=
      fewest_knot_crossings;
  model.error_factor = is_knotted || shapes::is_loop(model.mesh) ? 1.5 : 1;
  return model;
}

}  // namespace

Model rope(const Start& start) {
  const TrackerOptions& options = start.options;
  auto [mesh, undecided_crossing] = whole_rope(start);
  if (!shapes::is_chain(mesh) && uses_material(options)) {
    throw InputError(
        "the rope is a ring or has branches, and a material is for an open one: leave the material out, "
        "and keep the usual physics");
  }
  std::optional<OccludedSpace> hiding;
  if (!options.length_m && may_grow(options) && turn_hidden_end_last(mesh, start)) {
    hiding.emplace(start, mesh.radius_m);
  }
  Model model = rope_of(std::move(mesh), start.environment, hiding);
  if (undecided_crossing) {
    model.rival_nodes = with_crossing_changed(model.mesh, start.frame.camera, *undecided_crossing);
  }
  return model;
}

Model solid(const Start& start) {
  Model model;
  const auto& [observation_model, frame, environment, options, to_loop] = start;
  const auto* own = std::get_if<Mesh>(&options.shape);
  model.mesh = own != nullptr ? align_to_mask(*own, frame, frame.object, environment.table)
                              : complete_solid(surface_from_mask(frame, frame.object, solid_front_vertices),
                                               frame, environment.table);
  const shapes::Lattice lattice = shapes::enclose(model.mesh, most_lattice_nodes);
  model.mapping = std::make_unique<shapes::BarycentricMapping>(lattice.embedding);
  model.body = physics::solid_body(
      lattice, mass_of(lattice.nodes, 0.2 * start.environment.scale),
      {.young_modulus_pa = 1 / (square(0.06) * std::pow(lattice.spacing_m, 3)), .poisson_ratio = 0.3});
  model.coherence = coherence_of(model.body.rest, model.body.couplings, 0.2, 0);
  add_surface_cues(model);
  model.rounds = 3;
  model.may_skip_rounds = true;
  model.steps_per_round = 1;
  model.drag_s = 0.05;
  model.coasting_s = 0.05;
  model.tolerated_strain = 0.2;
  model.error_factor = 0.6;
  model.size_of = volume_measure;
  return model;
}

}  // namespace limber::tracking
