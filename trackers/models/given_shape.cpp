#include "trackers/models/given_shape.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "trackers/learning/feature_maps.hpp"
#include "trackers/models/recipes.hpp"

namespace limber::tracking {
namespace {

bool is_sound(const Mesh& mesh) {
  const auto is_within = [&](const auto& element) {
    return std::ranges::all_of(element,
                               [&](int vertex) { return vertex >= 0 && vertex < mesh.vertices.cols(); });
  };
  return mesh.vertices.cols() >= 3 && mesh.vertices.allFinite() &&
         !mesh.vertices.isApprox(mesh.vertices.col(0).replicate(1, mesh.vertices.cols())) &&
         std::ranges::all_of(mesh.segments, is_within) && std::ranges::all_of(mesh.triangles, is_within);
}

void check_elements(const Mesh& mesh, Elements elements) {
  if (elements == Elements::triangles && (mesh.triangles.empty() || !mesh.segments.empty())) {
    throw InputError("the shape is no surface of triangles: learn it from meshes, or track it as a rope");
  }
  if (elements == Elements::loop && !(shapes::is_loop(mesh) && mesh.triangles.empty())) {
    throw InputError("the shape's points do not run round one outline, in order: track it as landmarks");
  }
  if (elements == Elements::chain &&
      (mesh.segments != shapes::chain(static_cast<int>(mesh.vertices.cols())) || !mesh.triangles.empty())) {
    throw InputError("the shape is no chain through its points, in order: choose another kind of object");
  }
}

}  // namespace

void check_learned(const LearnedShape& learned, int dimensions) {
  const Points& mean = learned.mean.vertices;
  const auto is_outline = [&](const Points& outline) {
    return outline.cols() == mean.cols() && (outline.array().abs() < 1e3).all();
  };
  const auto are_filters = [&](const Eigen::MatrixXf& filters) {
    return filters.rows() == FeatureMaps::filter_size && filters.cols() == mean.cols() && filters.allFinite();
  };
  if ((learned.dimensions != 2 && learned.dimensions != 3) || !is_sound(learned.mean) ||
      std::abs(mean.colwise().squaredNorm().mean() - 1) > 0.01 || learned.modes.rows() != mean.size() ||
      !(learned.modes.array().abs() < 1e3).all() || !(learned.residual >= 0 && learned.residual < 1e3) ||
      (!learned.mean.segments.empty() && (!shapes::is_loop(learned.mean) || learned.outlines.empty())) ||
      !std::ranges::all_of(learned.outlines, is_outline) ||
      !std::ranges::all_of(learned.looks, are_filters) ||
      (!learned.looks.empty() && learned.looks.size() != FeatureMaps::level_count)) {
    throw InputError("the parts of the learned shape do not fit together: learn it again");
  }
  if (learned.dimensions != dimensions) {
    throw InputError(
        dimensions == 2
            ? "the shape was learned in 3D, and video needs 2D: learn it from pixels, or track with depth"
            : "the shape was learned in 2D, and depth needs 3D: learn it from meshes, or track landmarks");
  }
}

GivenShape given_shape(const TrackerOptions& options, Elements elements) {
  constexpr std::size_t most_parameters = 600;
  const bool has_depth = needs_depth(options.object);
  if (const auto* given = std::get_if<LearnedShape>(&options.shape)) {
    check_learned(*given, has_depth ? 3 : 2);
    LearnedShape learned = *given;
    if (elements == Elements::chain) {
      learned.mean.segments = shapes::chain(static_cast<int>(learned.mean.vertices.cols()));
    }
    check_elements(learned.mean, elements);
    return {shapes::eigenmodes_of(learned),
            has_depth ? shapes::Freedom::rigid_scaled : shapes::Freedom::plane};
  }
  const auto& own = std::get<shapes::SharedShape>(options.shape);
  const auto is_usable = [](const Parameter& each) { return std::isfinite(each.value) && each.spread > 0; };
  if (!own || own->parameters().size() > most_parameters ||
      !std::ranges::all_of(own->parameters(), is_usable) || !is_sound(shapes::ShapeInstance(own).mesh())) {
    throw InputError(
        fmt::format("the shape is unsound: give up to {} parameters with finite values and positive spreads, "
                    "and a finite mesh whose elements name its vertices",
                    most_parameters));
  }
  check_elements(shapes::ShapeInstance(own).mesh(), elements);
  return {own, has_depth ? shapes::Freedom::rigid : shapes::Freedom::plane};
}

}  // namespace limber::tracking
