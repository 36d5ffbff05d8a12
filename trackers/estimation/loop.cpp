#include "trackers/estimation/loop.hpp"

#include "physics/energies/mapped_springs.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/crossings.hpp"
#include "trackers/estimation/stage_timer.hpp"
#include "trackers/models/plugged.hpp"

namespace limber::tracking {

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
      process_noise_(sensor_->environment().scale),
      grippers_(first.grippers),
      corrected_grippers_(grippers_),
      gripper_calibration_(sensor_->environment().scale) {
  settle();
  settled_vertices_ = state_->view.in_loop().vertices;
  bind_points();
  forget_history();
  if (state_->model.rival_nodes) {
    rival_ = {*state_->model.rival_nodes};
  }
  conclude(examine(), usual_step_s);
  first_vertices_ = result_.mesh.vertices;
  result_.timings = {{"predict", 0}, {"segment", 0}, {"register", 0}, {"learn", 0}};
}

const Result& Loop::track(const Frame& frame, std::vector<physics::Neighbour> neighbours) {
  StageTimer timer;
  secondaries_.check(frame);
  for (auto& [mesh, velocity] : neighbours) {
    mesh.vertices = sensor_->to_loop() * mesh.vertices;
    velocity = sensor_->to_loop().linear() * velocity;
  }
  sensor_->load(frame);
  secondaries_.load(frame);
  grippers_ = frame.grippers;
  const double step_s = sensor_->step_s(result_.time_s, frame.time_s);
  corrected_grippers_ = gripper_calibration_.corrected(grippers_, step_s);
  const std::vector<physics::Spring> grips =
      gripper_calibration_.pins(grasps_, corrected_grippers_, sensor_->to_loop());
  const physics::MappedSprings pins(*state_->model.mapping, grips);

  physics::Prediction prediction = predict(step_s, pins, neighbours);
  const Step step{step_s, pins, process_noise_.search_range(state_->posterior.spread(), step_s)};
  const std::optional<double> rivals_cost = follow_rival(prediction.position, step);
  timer.end("predict");

  observe(prediction.position, step.range);
  timer.end("segment");

  if (!grips.empty() && gripper_calibration_.is_informative() && !status_.is_on_probation()) {
    calibrate_grippers(prediction.position, step);
  }
  Estimate estimate = fit(prediction, step);
  weigh_rival(rivals_cost, estimate, step_s);
  estimate = reconsider(std::move(estimate), std::move(prediction), step);
  timer.end("register");

  FitQuality quality = assess(estimate, step_s);
  if (renew(quality) || grow(quality)) {
    quality = examine();
  }
  conclude(quality, step_s);
  timer.end("learn");

  result_.timings = timer.all();
  return result_;
}

Start Loop::start_at(const vision::Observation& frame) const {
  return {sensor_->observation_model(), frame, sensor_->environment(), options_, sensor_->to_loop()};
}

physics::Prediction Loop::predict(double step_s, const physics::Energy& pins,
                                  std::span<const physics::Neighbour> neighbours) {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  if (rival_ && Rival::is_decisive(-rival_->deficit)) {
    restart_at(std::exchange(rival_, std::nullopt)->nodes);
  }
  if (const auto jump = sensor_->search(view)) {
    motion = physics::Motion(model.mapping->moved(motion.position, *jump));
  }
  support.apply_to(motion);
  return motion_model->predict(motion, step_s, {pins, grippers_, neighbours});
}

void Loop::observe(const Points& nodes, const SearchRange& search_range) {
  const Points vertices = state_->model.mapping->vertices(nodes);
  sensor_->observe(vertices, search_range.reach_m, state_->view);
  state_->view.show(appraiser_->detector().screened(state_->view));
  secondaries_.observe(vertices, search_range.reach_m);
}

/// To the frame as it was last observed.
Loop::Estimate Loop::fit(const physics::Prediction& prediction, const Step& step) {
  Fit found =
      state_->registration.run(state_->model, state_->view, secondaries_, prediction, step.pins, step.range);
  return {state_->model.mapping->vertices(prediction.position), std::move(found), examine()};
}

/// From a fit to the frame alone, after which the view is as it was.
void Loop::calibrate_grippers(const Points& predicted, const Step& step) {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const Points before = view.in_loop().vertices;
  const physics::Springs no_pins;
  static_cast<void>(registration.run(model, view, secondaries_,
                                     at_rest(predicted, {step.duration_s, no_pins, step.range}), no_pins,
                                     step.range));
  for (const Gripper& gripper : physics::moved(sensor_->to_loop(), corrected_grippers_)) {
    if (const std::vector<physics::Spring> pins = grasps_.pins({&gripper, 1}, 1); !pins.empty()) {
      const Eigen::Vector3d miss = pins.front().at.of(view.in_loop().vertices) - pins.front().target;
      gripper_calibration_.learn(gripper.id, sensor_->to_loop().linear().inverse() * miss, step.duration_s);
    }
  }
  view.move_to(before);
  secondaries_.move_to(before);
}

Loop::Estimate Loop::fit_from(const Points& nodes, const Step& step) {
  observe(nodes, step.range);
  return fit(at_rest(nodes, step), step);
}

physics::Prediction Loop::at_rest(const Points& nodes, const Step& step) const {
  const Model& model = state_->model;
  return physics::ConstantVelocity(model.body, model.coasting_s)
      .predict(physics::Motion(nodes), step.duration_s, {step.pins, {}});
}

/// Fits the rival to the frame, and returns its cost if it is still to be believed.
std::optional<double> Loop::follow_rival(const Points& predicted, const Step& step) {
  if (!rival_) {
    return std::nullopt;
  }
  const Estimate found = fit_from(rival_->nodes + predicted - state_->motion.position, step);
  rival_->nodes = found.fit.nodes;
  return found.quality.status == Status::tracked ? std::optional(appraiser_->cost(found.quality))
                                                 : std::nullopt;
}

void Loop::weigh_rival(std::optional<double> cost, const Estimate& estimate, double step_s) {
  if (rival_ && cost) {
    const Configuration own{{}, state_->view.in_loop().vertices, estimate.quality.trusted_vertices()};
    const Points other = state_->model.mapping->vertices(rival_->nodes);
    // Fits that are far apart and equally good are a symmetry of the object, such as a plain rope turned
    // round. No later frame will decide between those, so the likelier one must win in time.
    const double apart = shapes::mean_distance(own.vertices, other) / shapes::diagonal_of(own.vertices);
    rival_->deficit += (*cost - appraiser_->cost(estimate.quality) + apart) *
                       std::min(step_s / parameters::relocalisation.verdict_s, 1.0);
    if (!Rival::is_decisive(rival_->deficit) &&
        (!is_same_place(own, other) ||
         shapes::differ_in_a_crossing(state_->model.mesh.segments, own.vertices, other))) {
      return;
    }
  }
  rival_.reset();
}

/// Looks for a better fit than one that is worse than usual: nearby, and then all over the frame.
Loop::Estimate Loop::reconsider(Estimate estimate, physics::Prediction prediction, const Step& step) {
  Points predicted = estimate.predicted;
  // After a large step the fit may only need to go on from where it has stopped.
  for (int refit = 0;
       refit < parameters::registration.most_refits && appraiser_->is_lagging(estimate.quality); ++refit) {
    const double before = appraiser_->cost(estimate.quality);
    prediction = at_rest(estimate.fit.nodes, step);
    estimate = fit_from(prediction.position, step);
    if (appraiser_->cost(estimate.quality) > before - parameters::relocalisation.margin) {
      break;
    }
  }
  if (appraiser_->is_doubtful(estimate.quality)) {
    const Configuration present{{}, state_->view.in_loop().vertices, estimate.quality.trusted_vertices()};
    ModelSearch search(*appraiser_, state_->model, state_->view, estimate.fit.nodes, estimate.quality,
                       [&](Points& nodes, const SearchRange& range) {
                         const Estimate found = fit_from(nodes, {usual_step_s, step.pins, range});
                         nodes = found.fit.nodes;
                         return found.quality;
                       });
    const auto ranking = relocaliser_.rank(search, status_.is_on_probation());
    const std::optional<Points> better = search.winner(ranking);
    rival_ = better || !rival_ ? search.rival(ranking) : rival_;
    if (better) {
      prediction = at_rest(*better, step);
      if (const Points vertices = state_->model.mapping->vertices(*better);
          present.seen.empty() || !is_same_place(present, vertices)) {
        restart_at(*better);
        predicted = vertices;
      }
    }
    observe(prediction.position, step.range);
    estimate = fit(prediction, step);
  }
  estimate.predicted = predicted;
  return estimate;
}

void Loop::restart_at(const Points& nodes) {
  state_->motion = physics::Motion(nodes);
  state_->support.start_at(nodes);
  process_noise_ = ProcessNoise(sensor_->environment().scale);
  status_.restart();
}

void Loop::forget_history() {
  status_ = {};
  relocaliser_ = {};
  appraiser_ =
      std::make_unique<Appraiser>(status_, state_->model, *sensor_, state_->view, state_->motion.position);
}

void Loop::settle() {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const physics::Springs no_pins;
  for (const SearchRange& range : model.settlings) {
    support.apply_to(motion);
    // No time passes, so what a user's model says of motion does not apply.
    const physics::Prediction prediction = options_.plugins.motion_model
                                               ? at_rest(motion.position, {usual_step_s, no_pins, range})
                                               : motion_model->predict(motion, usual_step_s, {no_pins, {}});
    view.move_to(model.mapping->vertices(prediction.position));
    const Fit found = registration.run(model, view, secondaries_, prediction, no_pins, range);
    motion.position = found.nodes;
    posterior.update(found);
  }
}

FitQuality Loop::examine() {
  state_->view.show(as_recognised(state_->view, state_->model.cues));
  return appraiser_->appraised(secondaries_.joined_with(judge(state_->view)));
}

FitQuality Loop::judge_at(const Points& vertices) {
  state_->view.move_to(vertices);
  secondaries_.move_to(vertices);
  return appraiser_->appraised(secondaries_.joined_with(judge(state_->view)));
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

FitQuality Loop::assess(const Estimate& estimate, double step_s) {
  FitQuality quality = accept(estimate, step_s);
  process_noise_.learn(estimate.predicted, state_->view.in_loop().vertices, quality, step_s);
  if (quality.status == Status::tracked) {
    static_cast<Assessment&>(quality) = status_.assess(quality.evidence);
  }
  state_->posterior.update(estimate.fit);
  state_->posterior.widen(estimate.fit, quality.evidence, quality.status, status_.is_on_probation(), step_s);
  return appraiser_->has_diverged(quality) ? wait_at(appraiser_->last().nodes) : quality;
}

/// Moves on to the fit, unless that has only fled from an empty scene to where nothing can be checked. Then
/// the object is lost, and the model waits where it was.
FitQuality Loop::accept(const Estimate& estimate, double step_s) {
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const auto& [predicted, found, quality] = estimate;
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
  vision::Observation frame = old.view.frame();
  if (!old.model.is_renewed_by_masks()) {
    frame.given_mask = cv::Mat1b();
  }
  const bool is_worth_it = (quality.status == Status::tracked || !frame.given_mask.empty()) &&
                           (!old.model.needs_renewal || old.model.needs_renewal(old.view));
  std::optional<Model> model =
      old.model.renew && is_worth_it ? old.model.renew(old.model.mesh, old.view) : std::nullopt;
  if (!model) {
    return false;
  }
  auto fresh = std::make_unique<ModelState>(std::move(*model), start_at(frame));
  if (frame.given_mask.empty()) {  // A correction is no movement.
    const std::vector<int> old_nodes = shapes::nearest_columns(old.motion.position, fresh->motion.position);
    fresh->motion.velocity = old.motion.velocity(Eigen::indexing::all, old_nodes);
    fresh->posterior.take_over(old.posterior, old_nodes);
  } else {
    process_noise_ = ProcessNoise(sensor_->environment().scale);
  }
  for (shapes::MaterialPoint& point : points_) {
    point.rebind(old.view.mesh(), fresh->view.mesh());
  }
  grasps_ = {};
  rival_.reset();
  renewal_ = {frame.without_source(), old.model.mesh, old.view.mesh()};
  settled_vertices_ = fresh->model.mesh.vertices;
  state_ = std::move(fresh);
  if (frame.given_mask.empty()) {
    appraiser_->take_over(state_->model, state_->view, state_->motion.position);
  } else {
    forget_history();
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
void Loop::conclude(const FitQuality& quality, double step_s) {
  const auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  const Mesh& mesh = view.in_loop();
  sensor_->learn(view, quality);
  status_.advance(quality);
  appraiser_->learn(quality, motion.position, step_s);
  relocaliser_.advance();
  teach_cues();
  secondaries_.learn(view, model, quality, down());
  if (std::isinf(model.doubtful_grasp_m)) {
    gripper_calibration_.learn_from_grasps(corrected_grippers_, grasps_, mesh, sensor_->to_loop());
  }
  grasps_.update(physics::moved(sensor_->to_loop(), corrected_grippers_), mesh, model.doubtful_grasp_m);
  std::erase_if(grippers_, [](const Gripper& gripper) { return !gripper.position.allFinite(); });
  motion_model->learn(motion, grippers_, quality.trusted_vertices());
  state_->posterior.place(*model.mapping, motion.position, rival_);
  report(quality);
  sensor_->release(state_->view);
}

}  // namespace limber::tracking
