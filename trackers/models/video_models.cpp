#include "trackers/models/video_models.hpp"

#include <limber/error.hpp>
#include <opencv2/imgproc.hpp>

#include "physics/energies/snake.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/cues/outline.hpp"
#include "trackers/initialisation/completion.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/initialisation/tracing.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/priors.hpp"
#include "trackers/observation/image_segmenter.hpp"

namespace limber::tracking {
namespace {

std::optional<Model> renewed_snake(const Mesh& rest, const View& view);

Model snake_along(const Points& outline, double pixel_m) {
  constexpr double surprise_px = 6;
  constexpr double tension = 0.003;
  constexpr double rigidity = 0.1;
  const shapes::Spline spline(
      outline, true, {.vertices = 2 * pixel_m, .closest_nodes = 4 * pixel_m, .widest_nodes = 8 * pixel_m});
  Model model;
  physics::Body& body = model.body;
  body.rest.vertices = spline.fit(outline);
  body.mass_kg =
      Eigen::VectorXd::Constant(spline.node_count(), square(usual_step_s / (surprise_px * pixel_m)));
  body.elasticity.add(physics::SnakeEnergy(spline, tension / pixel_m, rigidity * pixel_m));
  body.couplings = spline.couplings();
  model.mesh.vertices = spline.vertices(body.rest.vertices);
  model.mesh.segments = spline.segments();
  for (int span = 0; span < spline.node_count(); ++span) {
    const double parameter = spline.breaks()[span];
    model.coherence.push_back({spline.at(parameter, 1), 0.5});
    model.coherence.push_back({spline.at(parameter, 2), 0.3 / pixel_m});
  }
  model.mapping = std::make_unique<shapes::Spline>(spline);
  model.cues.push_back(std::make_unique<FlowCue>());
  model.cues.push_back(std::make_unique<BorderCue>());
  model.rounds = 4;
  model.steps_per_round = 1;
  model.drag_s = model.coasting_s = 0.2;
  model.renew = renewed_snake;
  return model;
}

/// Whether the nodes have bunched or spread, or the outline has turned too sharply for them.
bool is_distorted(const Mesh& rest, const Mesh& now) {
  constexpr double most_stretch = 1.6;
  return std::ranges::any_of(now.segments, [&](const Segment& segment) {
    const double stretch =
        shapes::span_of(segment, now.vertices).norm() / shapes::span_of(segment, rest.vertices).norm();
    const Eigen::Vector3d next = shapes::span_of(now.segments[segment[1]], now.vertices).normalized();
    return stretch > most_stretch || stretch < 1 / most_stretch ||
           next.dot(shapes::span_of(segment, now.vertices).normalized()) < 0.5;
  });
}

std::optional<Model> renewed_snake(const Mesh& rest, const View& view) {
  const vision::Observation& frame = view.frame();
  if (frame.given_mask.empty() && !is_distorted(rest, view.mesh())) {
    return std::nullopt;
  }
  // Drawing the outline and tracing it again undoes any loop or spur.
  cv::Mat1b mask = frame.given_mask;
  if (mask.empty()) {
    cv::medianBlur(image_curve_of(view).drawn(frame.size()), mask, 3);
  }
  const Points outline = outline_round(mask, frame);
  return outline.cols() < 3 ? std::nullopt
                            : std::optional(snake_along(outline, frame.pixel_size_m(image_plane_m)));
}

std::optional<Model> renewed_curve(const Mesh& rest, const View& view);
std::optional<Model> grown_curve(const Mesh& rest, const View& view);

Model curve_along(Mesh line, const vision::Observation& frame, bool grows) {
  constexpr double usual_bend_rad = 0.5;
  const double strain = grows ? 0.3 : 0.08;
  Model model;
  model.mesh = std::move(line);
  const double spacing_m = shapes::mean_length(model.mesh.segments, model.mesh.vertices);
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  model.body = physics::thin_body(model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.3),
                                               .stretch = {.tension_n = modulus_for(strain, spacing_m),
                                                           .compression_n = modulus_for(strain, spacing_m)},
                                               .rigidity = spacing_m / square(usual_bend_rad)});
  // It may lift a little, and so foreshorten.
  model.body.elasticity.add(
      in_image_plane(model.mesh.vertices, frame.pixel_size_m(image_plane_m) + 0.1 * model.mesh.radius_m));
  model.coherence = coherence_of(model.mesh, model.mesh.segments, 0.15, 0.1);
  add_tube_cues(model);
  model.tolerated_error_m =
      2.5 * model.mesh.radius_m;  // No image places a blunt end better than by its width.
  model.error_factor = 1.5;       // It foreshortens as a whole, and not link by link.
  model.rounds = 8;
  model.steps_per_round = 2;
  model.drag_s = model.coasting_s = 0.05;
  model.renew = grows ? grown_curve : renewed_curve;
  return model;
}

std::optional<Model> renewed_curve(const Mesh& rest, const View& view) {
  auto line = corrected_line(view, rest, false);
  return line ? std::optional(curve_along(std::move(*line), view.frame(), false)) : std::nullopt;
}

/// A curve that grows takes whatever length it has reached as its own.
std::optional<Model> grown_curve(const Mesh& rest, const View& view) {
  constexpr double noticed_change = 0.02;
  constexpr int most_vertices = 400;
  if (auto line = corrected_line(view, rest, true)) {
    return curve_along(std::move(*line), view.frame(), true);
  }
  const double length_m = shapes::length_of(view.mesh());
  if (std::abs(length_m / shapes::length_of(rest) - 1) < noticed_change) {
    return std::nullopt;
  }
  Mesh line = view.mesh();
  const int wanted = std::min(nearest_int(length_m / (3 * line.radius_m)), most_vertices);
  const int count = std::max(wanted, static_cast<int>(line.vertices.cols()));
  line.vertices = shapes::resample(line.vertices, count);
  line.segments = shapes::chain(count);
  return curve_along(std::move(line), view.frame(), true);
}

}  // namespace

Model snake(const Start& start) {
  const vision::Observation& frame = start.frame;
  const Points outline = outline_round(frame.object, frame);
  if (outline.cols() < 3) {
    throw InputError("the mask is too small for a snake: mark a region several pixels across");
  }
  return snake_along(outline, frame.pixel_size_m(image_plane_m));
}

Model curve(const Start& start) {
  return curve_along(whole_line(start), start.frame, start.options.grows);
}

}  // namespace limber::tracking
