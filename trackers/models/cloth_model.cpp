#include "trackers/models/cloth_model.hpp"

#include <limber/error.hpp>
#include <numeric>

#include "shapes/mesh/sheet.hpp"
#include "trackers/initialisation/cloth_growth.hpp"
#include "trackers/initialisation/draping.hpp"
#include "trackers/initialisation/surface.hpp"
#include "trackers/initialisation/unfolding.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/priors.hpp"

namespace limber::tracking {
namespace {

constexpr int cloth_vertices = 180;

/// The node of each vertex is its place in `order`.
void add_sheet_body(Model& model, const std::vector<int>& order, double spacing_m, double scale) {
  const Mesh nodes = shapes::with_vertices(model.mesh, order);
  model.body = physics::thin_body(nodes, {.mass_kg = mass_of(nodes.vertices, 0.4 * scale),
                                          .thickness_m = 0.15 * spacing_m,
                                          .stretch = {.tension_n = modulus_for(0.03, spacing_m),
                                                      .compression_n = modulus_for(0.05, spacing_m),
                                                      .strain_limit = 0.05,
                                                      .beyond_limit_n = modulus_for(0.015, spacing_m)},
                                          .rigidity = 1 / square(0.7),
                                          .yield_rad = 0.3});
  model.coherence = coherence_of(nodes, shapes::links_of(nodes), 0.4, 0.3);
  for (int node = 0; node < std::ssize(order); ++node) {
    model.body.skin[order[node]] = {{node, 1}};
  }
  if (std::ranges::is_sorted(order)) {
    model.mapping = std::make_unique<shapes::IdentityMapping>();
  } else {
    model.mapping = std::make_unique<shapes::BarycentricMapping>(model.body.skin);
  }
}

struct ClothKind {
  double spacing_m = 0;
  double scale = 1;
  enum class Layers { one, unknown, modelled } layers = Layers::one;  ///< In the first frame.
  bool is_whole = false;
  /// Vertices that have joined later are last, wherever they lie, so the solver then needs numbers of its
  /// own.
  bool has_grown = false;
};

Model cloth_of(Mesh rest, const ClothKind& kind) {
  const double spacing_m = kind.spacing_m;
  const double scale = kind.scale;
  Model model;
  model.mesh = std::move(rest);
  std::vector<int> order(model.mesh.vertices.cols());
  std::iota(order.begin(), order.end(), 0);
  add_sheet_body(model,
                 kind.has_grown
                     ? shapes::sweep_order(static_cast<int>(order.size()), shapes::links_of(model.mesh))
                     : order,
                 spacing_m, scale);
  add_surface_cues(model, kind.layers == ClothKind::Layers::modelled);
  if (!kind.is_whole) {
    model.growth = [spacing_m](const Mesh& sheet, const View& view, Sensor& /*sensor*/) {
      return cloth_beside_model(sheet, view, spacing_m);
    };
  }
  model.remade = [kind](Mesh grown, bool is_all) {
    return cloth_of(std::move(grown), {kind.spacing_m, kind.scale, kind.layers, is_all, true});
  };
  if (kind.layers != ClothKind::Layers::one) {
    model.doubtful_grasp_m = 0.008 * scale;
  }
  model.rounds = 5;
  model.may_skip_rounds = true;
  model.steps_per_round = 1;
  model.drag_s = 0.1;
  model.coasting_s = 0.3;
  model.error_factor = 0.9;
  model.size_of = area_measure;
  return model;
}

double spacing_of(const Mesh& sheet) {
  return shapes::mean_length(shapes::links_of(sheet), sheet.vertices);
}

/// Nothing if the shape does not fit the first frame.
std::optional<Model> cloth_of_shape(const Mesh& shape, const Mesh& seen, const Start& start, bool is_whole) {
  const Pattern pattern(shape, start, cloth_vertices);
  constexpr double most_of_one_layer = 1.2;  // Of what shows.
  const auto drape_layers = shapes::area_of(pattern.mesh()) > most_of_one_layer * shapes::area_of(seen)
                                ? ClothKind::Layers::modelled
                                : ClothKind::Layers::one;
  Model model =
      cloth_of(pattern.mesh(), {spacing_of(pattern.mesh()), start.environment.scale, drape_layers, is_whole});
  const std::optional<Drape> drape = drape_of(pattern, model, start);
  if (!drape) {
    return std::nullopt;
  }
  model.mesh.vertices = model.body.rest.vertices = drape->vertices;
  model.first_errors_m = drape->errors_m;
  return model;
}

}  // namespace

Model cloth(const Start& start) {
  const Mesh seen = surface_from_mask(start.frame, start.frame.object, cloth_vertices);
  if (const auto* shape = std::get_if<Mesh>(&start.options.shape)) {
    if (std::optional<Model> model = cloth_of_shape(*shape, seen, start, true)) {
      return std::move(*model);
    }
    throw InputError(
        "the shape does not fit the cloth: no way of folding it looks like the first frame. Check that it "
        "is this cloth's, or give no shape");
  }
  ClothKind kind{spacing_of(seen), start.environment.scale,
                 may_lie_in_layers(seen, start) ? ClothKind::Layers::unknown : ClothKind::Layers::one};
  if (!may_grow(start.options) ||
      start.frame.color.empty()) {  // Depth alone would take a hand for more cloth.
    kind.is_whole = true;
    return cloth_of(seen, kind);
  }
  const std::optional<Mesh> opened = unfolded(seen, start);
  std::optional<Model> model = opened ? cloth_of_shape(*opened, seen, start, false) : std::nullopt;
  return model ? std::move(*model) : cloth_of(cut_between_layers(seen, start), kind);
}

}  // namespace limber::tracking
