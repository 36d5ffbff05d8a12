#include "trackers/estimation/loop.hpp"

#include "physics/energies/mapped_springs.hpp"
#include "trackers/estimation/material_motion_model.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "trackers/models/plugged.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/results/strain.hpp"

namespace limber::tracking {
namespace {

constexpr double grip_slack_m = 1e-3;
constexpr double same_place_sizes = 0.05;  // A better fit that is this near is no new start.

/// For each of `places`, the nearest of `old_places`.
std::vector<int> nearest_of(const Points& old_places, const Points& places) {
  std::vector<int> nearest(places.cols());
  for (int index = 0; index < places.cols(); ++index) {
    (old_places.colwise() - places.col(index)).colwise().squaredNorm().minCoeff(&nearest[index]);
  }
  return nearest;
}

}  // namespace

Loop::ModelState::ModelState(Model made, const Start& start)
    : model(with_plugins(std::move(made), start.options.plugins, start.to_loop)),
      motion_model(make_motion_model(start, model)),
      motion(model.body.rest.vertices),
      support(model.body, start.environment, start.frame),
      registration(model.body),
      posterior(model, start.frame.pixel_size_m(model.mesh.vertices.row(2).mean())),
      view(start.observation_model, start.frame, model.mesh) {}

Loop::Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
    : options_(options),
      sensor_(make_sensor(first, mask, options)),
      state_(
          std::make_unique<ModelState>(make_model(start_at(sensor_->first())), start_at(sensor_->first()))),
      secondaries_(first),
      record_(sensor_->environment().scale),
      grippers_(first.grippers) {
  settle();
  settled_vertices_ = state_->view.in_loop().vertices;
  bind_points();
  const FitQuality quality = examine();
  start_relocaliser();
  conclude(quality);
  first_vertices_ = result_.mesh.vertices;
  result_.timings = {{"predict", 0}, {"segment", 0}, {"register", 0}, {"learn", 0}};
}

const Result& Loop::track(const Frame& frame) {
  StageTimer timer;
  secondaries_.check(frame);
  sensor_->load(frame);
  secondaries_.load(frame);
  grippers_ = frame.grippers;
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const double step_s = sensor_->step_s(result_.time_s, frame.time_s);
  const std::vector<physics::Spring> grips = grasps_.pins(
      physics::moved(sensor_->to_loop(), grippers_), 1 / square(grip_slack_m * sensor_->environment().scale));
  const physics::MappedSprings pins(*model.mapping, grips);

  physics::Prediction prediction = predict(step_s, pins);
  const SearchRange search_range = record_.search_range(step_s);
  timer.end("predict");

  observe(prediction.position, search_range);
  timer.end("segment");

  Points predicted = model.mapping->vertices(prediction.position);
  Fit found = fit(prediction, pins, search_range);
  FitQuality quality = examine();
  const auto fit_again = [&] {
    observe(prediction.position, search_range);
    found = fit(prediction, pins, search_range);
    quality = examine();
  };
  bool is_doubtful = relocaliser_->is_doubtful(quality);
  // After a large step the fit may only need to go on from where it has stopped.
  if (is_doubtful && quality.status == Status::tracked && !status_.is_on_probation()) {
    prediction = at_rest(found.nodes, step_s, pins);
    fit_again();
    is_doubtful = relocaliser_->is_doubtful(quality);
  }
  if (is_doubtful) {
    const Points present = view.in_loop().vertices;
    if (const std::optional<Points> better = search(quality, pins)) {
      prediction = at_rest(*better, step_s, pins);
      const Points vertices = model.mapping->vertices(*better);
      if (quality.status != Status::tracked ||
          shapes::mean_distance(vertices, present) > same_place_sizes * shapes::diagonal_of(present)) {
        restart_at(*better);
        predicted = vertices;
      }
    }
    fit_again();
  }
  timer.end("register");

  quality = accept(found, quality, predicted, step_s);
  record_.learn(predicted, view.in_loop().vertices, quality, step_s);
  quality.evidence = relocaliser_->compared(quality);
  if (quality.status == Status::tracked) {
    static_cast<Assessment&>(quality) = status_.assess(quality.evidence);
  }
  posterior.update(found);
  posterior.widen(found, quality.evidence, quality.status, step_s);
  if (const std::optional<Points> refuge = relocaliser_->refuge(quality)) {
    quality = wait_at(*refuge);
  }
  if (renew(quality)) {
    quality = examine();
  }
  conclude(quality);
  timer.end("learn");

  result_.timings = timer.all();
  return result_;
}

Start Loop::start_at(const vision::Observation& frame) const {
  return {sensor_->observation_model(), frame, sensor_->environment(), options_, sensor_->to_loop()};
}

physics::Prediction Loop::predict(double step_s, const physics::Energy& pins) {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  if (const auto jump = sensor_->search(view)) {
    motion = physics::Motion(model.mapping->moved(motion.position, *jump));
  }
  support.apply_to(motion);
  return motion_model->predict(motion, step_s, {pins, grippers_});
}

void Loop::observe(const Points& nodes, const SearchRange& search_range) {
  const Points vertices = state_->model.mapping->vertices(nodes);
  sensor_->observe(vertices, search_range.reach_m, state_->view);
  state_->view.show(relocaliser_->screened());
  secondaries_.observe(vertices, search_range.reach_m);
}

Fit Loop::fit(const physics::Prediction& prediction, const physics::Energy& pins,
              const SearchRange& search_range) {
  return state_->registration.run(state_->model, state_->view, secondaries_, prediction, pins, search_range);
}

physics::Prediction Loop::at_rest(const Points& nodes, double step_s, const physics::Energy& pins) const {
  const Model& model = state_->model;
  return physics::ConstantVelocity(model.body, model.coasting_s)
      .predict(physics::Motion(nodes), step_s, {pins, {}});
}

/// Looks all over the frame for nodes that suit it better.
std::optional<Points> Loop::search(const FitQuality& quality, const physics::Energy& pins) {
  return relocaliser_->search(quality, [&](Points& nodes, const SearchRange& search_range) {
    observe(nodes, search_range);
    nodes = fit(at_rest(nodes, usual_step_s, pins), pins, search_range).nodes;
    return examine();
  });
}

void Loop::restart_at(const Points& nodes) {
  state_->motion = physics::Motion(nodes);
  state_->support.start_at(nodes);
  record_ = AdaptiveThreshold(sensor_->environment().scale);
  status_.restart();
}

void Loop::start_relocaliser() {
  status_ = {};
  relocaliser_ =
      std::make_unique<Relocaliser>(status_, state_->model, *sensor_, state_->view, state_->motion.position);
}

void Loop::settle() {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  for (const SearchRange& search_range : model.settlings) {
    support.apply_to(motion);
    // No time passes, so what a user's model says of motion does not apply.
    const physics::Prediction prediction =
        options_.plugins.motion_model ? at_rest(motion.position, usual_step_s, physics::Springs())
                                      : motion_model->predict(motion, usual_step_s, {physics::Springs(), {}});
    view.move_to(model.mapping->vertices(prediction.position));
    const Fit found = fit(prediction, physics::Springs(), search_range);
    motion.position = found.nodes;
    posterior.update(found);
  }
}

FitQuality Loop::examine() {
  state_->view.show(as_recognised(state_->view, state_->model.cues));
  return secondaries_.joined_with(judge(state_->view));
}

FitQuality Loop::judge_at(const Points& vertices) {
  state_->view.move_to(vertices);
  secondaries_.move_to(vertices);
  return secondaries_.joined_with(judge(state_->view));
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

void Loop::bind_points() {
  const View& view = state_->view;
  if (state_->model.has_landmarks) {
    return;
  }
  for (const Query& query : options_.points) {
    points_.emplace_back(sensor_->locate(query, view), view.mesh());
  }
  if (points_.empty() && state_->model.renew) {
    for (const auto& vertex : view.mesh().vertices.colwise()) {
      points_.emplace_back(vertex, view.mesh());
    }
  }
}

/// Moves on to the fit, unless that has only fled from an empty scene to where nothing can be checked. Then
/// the object is lost, and the model waits where it was.
FitQuality Loop::accept(const Fit& found, const FitQuality& quality, const Points& predicted, double step_s) {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  if (quality.is_blind()) {
    if (judge_at(predicted).status == Status::lost) {
      return wait_at(motion.position);
    }
    view.move_to(model.mapping->vertices(found.nodes));
    secondaries_.move_to(view.in_loop().vertices);
  }
  motion.move_to(found.nodes, step_s);
  support.learn(found.nodes, found.pull, quality.visibilities, step_s);
  return quality;
}

FitQuality Loop::wait_at(const Points& nodes) {
  state_->motion.position = nodes;
  state_->motion.velocity.setZero();
  FitQuality quality = judge_at(state_->model.mapping->vertices(nodes));
  quality.status = Status::lost;
  return quality;
}

/// Replaces a model that no longer suits its shape. Returns whether it did.
bool Loop::renew(const FitQuality& quality) {
  const ModelState& old = *state_;
  const vision::Observation frame = old.view.frame();
  const bool is_worth_it = quality.status == Status::tracked || !frame.given_mask.empty();
  std::optional<Model> model =
      old.model.renew && is_worth_it ? old.model.renew(old.model.mesh, old.view) : std::nullopt;
  if (!model) {
    return false;
  }
  auto fresh = std::make_unique<ModelState>(std::move(*model), start_at(frame));
  if (frame.given_mask.empty()) {  // A correction is no movement.
    const std::vector<int> old_nodes = nearest_of(old.motion.position, fresh->motion.position);
    fresh->motion.velocity = old.motion.velocity(Eigen::indexing::all, old_nodes);
    fresh->posterior.take_over(old.posterior, old_nodes);
  } else {
    record_ = AdaptiveThreshold(sensor_->environment().scale);
  }
  for (shapes::MaterialPoint& point : points_) {
    point.rebind(old.view.mesh(), fresh->view.mesh());
  }
  grasps_ = {};
  renewal_ = {frame.without_source(), old.model.mesh, old.view.mesh()};
  settled_vertices_ = fresh->model.mesh.vertices;
  state_ = std::move(fresh);
  if (frame.given_mask.empty()) {
    relocaliser_->take_over(state_->model, state_->view, state_->motion.position);
  } else {
    start_relocaliser();
  }
  return true;
}

void Loop::teach_cues() {
  for (const Cues* const cues : {&state_->model.cues, &state_->model.priors}) {
    for (const auto& cue : *cues) {
      cue->learn(state_->view);
    }
  }
}

/// What the first frame and every later one end with.
void Loop::conclude(const FitQuality& quality) {
  const auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const Mesh& mesh = view.in_loop();
  sensor_->learn(view, quality);
  status_.advance(quality);
  relocaliser_->learn(quality, motion.position);
  teach_cues();
  secondaries_.learn(view, model, quality, down());
  grasps_.update(physics::moved(sensor_->to_loop(), grippers_), mesh);
  std::erase_if(grippers_, [](const Gripper& gripper) { return !gripper.position.allFinite(); });
  motion_model->learn(motion, grippers_, quality.trusted_vertices());
  state_->posterior.place(*model.mapping, motion.position);
  report(quality);
  sensor_->release(state_->view);
}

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
    tracked.visible = tracked.visible || secondaries_.see(point);
  }
  if (model.reports_strain) {
    const StrainField strain(model.mesh, mesh.vertices);
    for (std::size_t index = 0; index < points_.size(); ++index) {
      result_.points[index].strain = strain.at(points_[index].anchor());
    }
  }
}

}  // namespace limber::tracking
