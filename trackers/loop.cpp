#include "trackers/loop.hpp"

#include "physics/mapped_springs.hpp"
#include "trackers/laps.hpp"
#include "trackers/mechanics.hpp"
#include "trackers/outline_measures.hpp"
#include "trackers/recipes.hpp"
#include "trackers/strain.hpp"
#include "trackers/uncertainty.hpp"

namespace limber {
namespace {

constexpr double grip_slack_m = 1e-3;

/// For each of `places`, the column of `values` at the nearest of `old_places`.
Points carried_over(const Points& values, const Points& old_places, const Points& places) {
  Points result(3, places.cols());
  for (int index = 0; index < places.cols(); ++index) {
    int nearest = 0;
    (old_places.colwise() - places.col(index)).colwise().squaredNorm().minCoeff(&nearest);
    result.col(index) = values.col(nearest);
  }
  return result;
}

Start start_of(Sensor& sensor, const TrackerOptions& options) {
  return {sensor.frame(), sensor.surroundings(), options, sensor.to_loop()};
}

}  // namespace

Loop::Subject::Subject(Model made, Sensor& sensor, const TrackerOptions& options)
    : model(std::move(made)),
      dynamics(make_dynamics(start_of(sensor, options), model)),
      motion(model.body.rest.vertices),
      support(model.body, sensor.surroundings(), sensor.frame()),
      registration(model.body),
      view(sensor.frame(), model.mesh) {}

Loop::Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
    : options_(options),
      sensor_(make_sensor(first, mask, options)),
      subject_(std::make_unique<Subject>(make_model(start_of(*sensor_, options)), *sensor_, options)),
      witnesses_(first) {
  settle();
  settled_vertices_ = subject_->view.in_loop().vertices;
  bind_points();
  const Verdict verdict = examine();
  start_recovery();
  conclude(first, verdict);
  first_vertices_ = result_.mesh.vertices;
  result_.timings = {{"predict", 0}, {"segment", 0}, {"register", 0}, {"learn", 0}};
}

const Result& Loop::track(const Frame& frame) {
  Laps laps;
  witnesses_.check(frame);
  auto& [model, dynamics, motion, support, registration, view] = *subject_;
  const double step_s = sensor_->step_s(result_.time_s, frame.time_s);
  const std::vector<Spring> grips =
      grasps_.pins(moved(sensor_->to_loop(), frame.grippers), 1 / square(grip_slack_m));
  const MappedSprings pins(*model.mapping, grips);

  Prediction prediction = predict(frame, step_s, pins);
  const Doubt doubt = record_.doubt(step_s);
  laps.end("predict");

  observe(frame, prediction.position, doubt);
  laps.end("segment");

  Fit found = fit(prediction, pins, doubt);
  Verdict verdict = examine();
  if (recovery_->doubts(frame, verdict)) {
    if (relocate(frame, verdict, pins)) {
      prediction = ConstantVelocity(model.body, model.coasting_s).predict(motion, step_s, {pins, {}});
    }
    observe(frame, prediction.position, doubt);
    found = fit(prediction, pins, doubt);
    verdict = examine();
  }
  laps.end("register");

  const Points predicted = model.mapping->vertices(prediction.position);
  verdict = accept(found, verdict, predicted, step_s);
  record_.learn(predicted, view.in_loop().vertices, verdict, step_s);
  recovery_->review(frame, verdict);
  if (const std::optional<Points> refuge = recovery_->refuge(verdict)) {
    verdict = wait_at(*refuge);
  }
  if (renew(verdict)) {
    verdict = examine();
  }
  conclude(frame, verdict);
  laps.end("learn");

  result_.timings = laps.all();
  return result_;
}

Prediction Loop::predict(const Frame& frame, double step_s, const Energy& pins) {
  auto& [model, dynamics, motion, support, registration, view] = *subject_;
  if (const auto jump = sensor_->search(frame, view)) {
    motion = Motion(model.mapping->moved(motion.position, *jump));
  }
  support.apply_to(motion);
  return dynamics->predict(motion, step_s, {pins, frame.grippers});
}

void Loop::observe(const Frame& frame, const Points& nodes, const Doubt& doubt) {
  const Points vertices = subject_->model.mapping->vertices(nodes);
  sensor_->observe(frame, vertices, doubt.reach_m, subject_->view);
  recovery_->screen(sensor_->frame());
  witnesses_.observe(frame, vertices, doubt.reach_m);
}

Fit Loop::fit(const Prediction& prediction, const Energy& pins, const Doubt& doubt) {
  return subject_->registration.run(subject_->model, subject_->view, witnesses_, prediction, pins, doubt);
}

/// Looks for the object all over the frame. If it is found elsewhere, the model starts again there, at rest.
bool Loop::relocate(const Frame& frame, const Verdict& verdict, const Energy& pins) {
  Subject& subject = *subject_;
  ConstantVelocity stillness(subject.model.body, subject.model.coasting_s);
  const std::optional<Points> found =
      recovery_->search(frame, verdict, [&](Points& nodes, const Doubt& doubt) {
        observe(frame, nodes, doubt);
        nodes = fit(stillness.predict(Motion(nodes), usual_step_s, {pins, {}}), pins, doubt).nodes;
        return examine();
      });
  if (found) {
    subject.motion = Motion(*found);
    subject.support.start_at(*found);
    record_ = {};
  }
  return found.has_value();
}

void Loop::start_recovery() {
  recovery_ =
      std::make_unique<Recovery>(subject_->model, *sensor_, subject_->view, subject_->motion.position);
}

void Loop::settle() {
  auto& [model, dynamics, motion, support, registration, view] = *subject_;
  for (const Doubt& doubt : model.settlings) {
    support.apply_to(motion);
    const Prediction prediction = dynamics->predict(motion, usual_step_s, {Springs(), {}});
    view.move_to(model.mapping->vertices(prediction.position));
    motion.position = fit(prediction, Springs(), doubt).nodes;
  }
}

/// Lets the cues that know the object's looks have their say first.
Verdict Loop::examine() {
  for (const auto& cue : subject_->model.cues) {
    cue->recognise(subject_->view, sensor_->frame());
  }
  return witnesses_.joined_with(judge(subject_->view));
}

Verdict Loop::judge_at(const Points& vertices) {
  subject_->view.move_to(vertices);
  witnesses_.move_to(vertices);
  return witnesses_.joined_with(judge(subject_->view));
}

std::optional<Eigen::Vector3d> Loop::down() const {
  const Eigen::Vector3d gravity = sensor_->to_loop().linear().inverse() * sensor_->surroundings().gravity;
  return gravity.isZero() ? std::nullopt : std::optional(gravity.normalized());
}

Setup Loop::setup() const {
  const Eigen::Affine3d to_user = sensor_->to_loop().inverse();
  Mesh shape = subject_->view.in_loop();
  shape.vertices = to_user * shape.vertices;
  return {shape,
          world_of(sensor_->surroundings(), to_user),
          {grippers_},
          to_user.linear().lazyProduct(vertex_velocity())};
}

Points Loop::vertex_velocity() const {
  const Motion& motion = subject_->motion;
  return (subject_->model.mapping->vertices(motion.position + usual_step_s * motion.velocity) -
          subject_->view.in_loop().vertices) /
         usual_step_s;
}

Simulator Loop::forecast() const {
  const Setup now = setup();
  const Engine* const live = subject_->dynamics->engine();
  Setup first{now.shape, now.world};
  first.shape.vertices = first_vertices_;
  Engine engine = live != nullptr ? *live : Engine(first, typical_material(options_.object));
  engine.set_support(0 * now.velocity);
  if (live == nullptr) {
    engine.correct(now.shape.vertices, now.velocity);
    engine.take_hold(now.handling);
  }
  return engine.as_simulator();
}

void Loop::bind_points() {
  const View& view = subject_->view;
  if (subject_->model.has_landmarks) {
    return;
  }
  for (const Query& query : options_.points) {
    points_.emplace_back(sensor_->locate(query, view), view.mesh());
  }
  if (points_.empty() && subject_->model.renew) {
    for (const auto& vertex : view.mesh().vertices.colwise()) {
      points_.emplace_back(vertex, view.mesh());
    }
  }
}

/// Moves on to the fit, unless that has only fled from an empty scene to where nothing can be checked. Then
/// the object is lost, and the model waits where it was.
Verdict Loop::accept(const Fit& found, const Verdict& verdict, const Points& predicted, double step_s) {
  auto& [model, dynamics, motion, support, registration, view] = *subject_;
  if (verdict.is_blind()) {
    if (judge_at(predicted).status == Status::lost) {
      return wait_at(motion.position);
    }
    view.move_to(model.mapping->vertices(found.nodes));
    witnesses_.move_to(view.in_loop().vertices);
  }
  motion.move_to(found.nodes, step_s);
  support.learn(found.nodes, found.pull, verdict.sights, step_s);
  return verdict;
}

Verdict Loop::wait_at(const Points& nodes) {
  subject_->motion.position = nodes;
  subject_->motion.velocity.setZero();
  Verdict verdict = judge_at(subject_->model.mapping->vertices(nodes));
  verdict.status = Status::lost;
  return verdict;
}

/// Replaces a model that no longer suits its shape. Returns whether it did.
bool Loop::renew(const Verdict& verdict) {
  const Subject& old = *subject_;
  const bool is_worth_it = verdict.status == Status::tracked || !sensor_->frame().given_mask.empty();
  std::optional<Model> model =
      old.model.renew && is_worth_it ? old.model.renew(old.model.mesh, old.view) : std::nullopt;
  if (!model) {
    return false;
  }
  auto fresh = std::make_unique<Subject>(std::move(*model), *sensor_, options_);
  if (sensor_->frame().given_mask.empty()) {  // A correction is no movement.
    fresh->motion.velocity = carried_over(old.motion.velocity, old.motion.position, fresh->motion.position);
  } else {
    record_ = {};
  }
  for (MaterialPoint& point : points_) {
    point.rebind(old.view.mesh(), fresh->view.mesh());
  }
  grasps_ = {};
  renewal_ = {sensor_->frame().cloned(), old.model.mesh, old.view.mesh()};
  settled_vertices_ = fresh->model.mesh.vertices;
  subject_ = std::move(fresh);
  if (sensor_->frame().given_mask.empty()) {
    recovery_->take_over(subject_->model, subject_->view, subject_->motion.position);
  } else {
    start_recovery();
  }
  return true;
}

void Loop::teach_cues() {
  for (const Cues* const cues : {&subject_->model.cues, &subject_->model.habits}) {
    for (const auto& cue : *cues) {
      cue->learn(subject_->view);
    }
  }
}

/// What the first frame and every later one end with.
void Loop::conclude(const Frame& frame, const Verdict& verdict) {
  const auto& [model, dynamics, motion, support, registration, view] = *subject_;
  const Mesh& mesh = view.in_loop();
  sensor_->learn(view, verdict);
  recovery_->learn(frame, verdict, motion.position);
  teach_cues();
  witnesses_.learn(frame, model, mesh, verdict, down());
  grasps_.update(moved(sensor_->to_loop(), frame.grippers), mesh);
  grippers_ = frame.grippers;
  std::erase_if(grippers_, [](const Gripper& gripper) { return !gripper.position.allFinite(); });
  dynamics->learn(motion, grippers_, verdict.trusted_vertices());
  report(frame, verdict);
}

void Loop::report(const Frame& frame, const Verdict& verdict) {
  const auto& [model, dynamics, motion, support, registration, view] = *subject_;
  const Mesh& mesh = view.in_loop();
  const double step_s = sensor_->step_s(result_.time_s, frame.time_s);
  // The physics takes no step beyond certain lengths, but a speed is by the clock.
  const double pace = frame.time_s > result_.time_s ? step_s / (frame.time_s - result_.time_s) : 1;
  result_.time_s = frame.time_s;
  result_.status = verdict.status;
  result_.confidence = verdict.confidence;
  result_.mesh = view.mesh();
  result_.measures = {model.size_of(mesh),
                      {"speed_m_per_s", pace * vertex_velocity().colwise().norm().mean()}};
  if (const Engine* const engine = dynamics->engine()) {
    report_mechanics(*engine, verdict.trusted_vertices(), result_);
  }
  blank_if_lost(result_.measures, result_.status);
  result_.parameters = model.mapping->parameters(motion.position);
  result_.vertex_visible.clear();
  const std::vector<TrackedPoint> earlier = std::exchange(result_.points, {});
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    const bool visible = verdict.sights[vertex] != Sight::hidden;
    result_.vertex_visible.push_back(visible);
    if (points_.empty()) {
      result_.points.push_back(
          {view.mesh().vertices.col(vertex), view.pixels().col(vertex), visible, vertex});
    }
  }
  for (MaterialPoint& point : points_) {
    point.follow(mesh);
    TrackedPoint& tracked = result_.points.emplace_back(view.report(point));
    tracked.id = static_cast<int>(result_.points.size()) - 1;
    tracked.visible = tracked.visible || witnesses_.see(point);
  }
  if (model.reports_strain) {
    const StrainField strain(model.mesh, mesh.vertices);
    for (std::size_t index = 0; index < points_.size(); ++index) {
      result_.points[index].strain = strain.at(points_[index].anchor());
    }
  }
  sensor_->finish(view, result_);
  update_uncertainty(result_, earlier, step_s, sensor_->noise(view));
}

}  // namespace limber
