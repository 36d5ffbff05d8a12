#include "trackers/models/patch_model.hpp"

#include <limber/error.hpp>

#include "shapes/dense.hpp"
#include "trackers/cues/continuity.hpp"
#include "trackers/cues/smoothness.hpp"
#include "trackers/cues/subsets.hpp"
#include "trackers/initialisation/tracing.hpp"
#include "trackers/models/priors.hpp"
#include "trackers/relocalisation/texture_detector.hpp"
#include "vision/depth/triangulation.hpp"

namespace limber::tracking {
namespace {

Model free_patch(const Mesh& mesh) {
  Model model;
  model.mesh = mesh;
  const std::vector<Segment> links = shapes::links_of(model.mesh);
  const double spacing_m = shapes::mean_length(links, model.mesh.vertices);
  // A surface that turns away shortens in the image far more readily than it stretches.
  const physics::StretchLaw law{.tension_n = modulus_for(0.2, spacing_m),
                                .compression_n = modulus_for(2, spacing_m)};
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  model.body = physics::thin_body(model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.3), .stretch = law});
  // Where it is compressed it would buckle out of the image's plane, and hide its strain there.
  model.body.elasticity.add(in_image_plane(model.mesh.vertices, 1e-4));
  model.coherence = coherence_of(model.mesh, links, 0.2, 0.3);
  return model;
}

Model described_patch(Mesh mesh, Describe describe, const Eigen::Affine3d& to_loop) {
  mesh.vertices = shapes::mapped(to_loop.inverse(), mesh.vertices);
  mesh.vertices.row(2).setZero();
  Model model = model_of(describe(mesh), to_loop, 0.3);
  model.priors.push_back(std::make_unique<ContinuityCue>(0.2, 0.3, 2));
  return model;
}

/// With `mesh` as its rest shape. It takes its texture from the first frame that it is shown.
Model patch_of(const Mesh& mesh, Describe describe, const Eigen::Affine3d& to_loop) {
  Model model = describe != nullptr ? described_patch(mesh, describe, to_loop) : free_patch(mesh);
  auto subsets = std::make_unique<SubsetCue>();
  model.needs_renewal = [cue = subsets.get()](const View& view) { return cue->needs_renewal(view); };
  model.renew = [=](const Mesh& /*rest*/, const View& view) {
    return patch_of(view.mesh(), describe, to_loop);
  };
  model.cues.push_back(std::move(subsets));
  model.cues.push_back(std::make_unique<SmoothStrainCue>(model.mesh));
  model.rounds = 10;
  model.steps_per_round = 1;
  model.drag_s = model.coasting_s = 0.2;
  model.settlings.clear();
  model.make_detector = texture_detector;
  return model;
}

Mesh mesh_under_mask(const Start& start) {
  constexpr double vertex_count = 250;
  constexpr double finest_px = 10;
  const cv::Mat1b& mask = start.frame.object;
  const vision::Triangulation flat =
      vision::triangulate(mask, std::max(std::sqrt(cv::countNonZero(mask) / vertex_count), finest_px));
  if (flat.triangles.size() < 2) {
    throw InputError(
        "the mask is too small or too thin for a patch: mark a region at least 20 pixels across");
  }
  Mesh mesh{Points(3, std::ssize(flat.pixels)), {}, flat.triangles, {}};
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    mesh.vertices.col(vertex) = on_image_plane(start.frame, flat.pixels[vertex]);
  }
  return mesh;
}

}  // namespace

MakeModel patch_as(Describe describe) {
  return [=](const Start& start) { return patch_of(mesh_under_mask(start), describe, start.to_loop); };
}

}  // namespace limber::tracking
