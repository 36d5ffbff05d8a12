// The members of Loop that tell what it has found.

#include "shapes/mesh/orientation.hpp"
#include "trackers/estimation/loop.hpp"
#include "trackers/estimation/material_motion_model.hpp"
#include "trackers/results/outline_measures.hpp"

namespace limber::tracking {

void Loop::report(const FitQuality& quality) {
  const auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const Mesh& mesh = view.in_loop();
  const double time_s = view.frame().source.time_s;
  const double step_s = sensor_->step_s(result_.time_s, time_s);
  // The physics takes no step beyond certain lengths, but a speed is by the clock.
  const double pace = time_s > result_.time_s ? step_s / (time_s - result_.time_s) : 1;
  result_.time_s = time_s;
  result_.status = quality.status;
  result_.mesh = view.mesh();
  if (has_grown_) {  // Two layers that have joined may each have faced the camera.
    shapes::orient_surface(result_.mesh);
  }
  result_.measures = {model.size_of(mesh),
                      {"speed_m_per_s", pace * vertex_velocity().colwise().norm().mean()}};
  if (const physics::Engine* const engine = motion_model->engine()) {
    report_mechanics(*engine, quality.trusted_vertices(), result_);
  }
  result_.parameters = model.mapping->parameters(motion.position);
  report_points(quality);
  sensor_->finish(view, result_);
  for (TrackedPoint& point : result_.points) {
    point.uncertainty = std::sqrt(point.covariance.trace());
  }
  const double reliable =
      sensor_->audit(result_).value_or(reliability_of(posterior.relative_error(quality.visibilities)));
  const Assessment reported = as_reported(quality, quality.evidence, reliable);
  result_.status = reported.status;
  result_.confidence = reported.confidence;
  blank_if_lost(result_.measures, result_.status);
}

void Loop::report_points(const FitQuality& quality) {
  const auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const Mesh& mesh = view.in_loop();
  const Eigen::Matrix3d to_user = sensor_->to_loop().linear().inverse();
  const auto covariance_at = [&, &errors = posterior](const shapes::Stencil& at) -> Eigen::Matrix3d {
    return to_user * errors.covariance(at) * to_user.transpose();
  };
  result_.vertex_visible.clear();
  result_.points.clear();
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    const bool visible = quality.visibilities[vertex] != Visibility::hidden;
    result_.vertex_visible.push_back(visible);
    if (points_.empty()) {
      result_.points.push_back(
          {view.mesh().vertices.col(vertex), view.pixels().col(vertex), visible, vertex});
      result_.points.back().covariance = covariance_at({{vertex, 1}});
    }
  }
  for (shapes::MaterialPoint& point : points_) {
    point.follow(mesh);
    TrackedPoint& tracked = result_.points.emplace_back(view.report(point));
    tracked.id = static_cast<int>(result_.points.size()) - 1;
    tracked.covariance = covariance_at(point.anchor());
    if (model.growth && mesh.triangles.empty() &&
        point.is_beyond(model.body.node_count() - 1, mesh.radius_m)) {
      constexpr double unseen_bend = 0.3;  // Radians, by which rope that has never shown may turn.
      tracked.covariance.diagonal().array() += square(unseen_bend * point.offset().norm());
    } else if (model.growth && !mesh.triangles.empty() &&
               point.offset().norm() > view.depth_margin_m(view.distance_m())) {
      // It may be on another layer, which has stayed where it was.
      const Eigen::Vector3d way =
          to_user * (point.anchor().of(mesh.vertices) - point.anchor().of(settled_vertices_));
      tracked.covariance += way * way.transpose() / 2;
    }
    tracked.visible = tracked.visible || secondaries_.see(point);
  }
}

std::optional<Eigen::Vector3d> Loop::down() const {
  const Eigen::Vector3d gravity = sensor_->to_loop().linear().inverse() * sensor_->environment().gravity;
  return gravity.isZero() ? std::nullopt : std::optional(gravity.normalized());
}

Setup Loop::setup() const {
  const Eigen::Affine3d to_user = sensor_->to_loop().inverse();
  Mesh shape = state_->view.in_loop();
  shape.vertices = to_user * shape.vertices;
  return {shape,
          world_of(sensor_->environment(), to_user),
          {grippers_},
          to_user.linear().lazyProduct(vertex_velocity())};
}

Points Loop::vertex_velocity() const {
  const physics::Motion& motion = state_->motion;
  return (state_->model.mapping->vertices(motion.position + usual_step_s * motion.velocity) -
          state_->view.in_loop().vertices) /
         usual_step_s;
}

Simulator Loop::forecast() const {
  const Setup now = setup();
  const physics::Engine* const live = state_->motion_model->engine();
  Setup first{now.shape, now.world};
  first.shape.vertices = first_vertices_;
  physics::Engine engine =
      live != nullptr ? *live : physics::Engine(first, typical_material(options_.object));
  engine.set_support(0 * now.velocity);
  if (live == nullptr) {
    engine.correct(now.shape.vertices, now.velocity);
    engine.take_hold(now.handling);
  }
  return engine.as_simulator();
}

}  // namespace limber::tracking
