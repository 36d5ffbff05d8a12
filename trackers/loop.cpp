#include "trackers/loop.hpp"

#include "trackers/first_frame.hpp"
#include "trackers/laps.hpp"
#include "trackers/recipes.hpp"

namespace limber {
namespace {

constexpr double usual_step_s = 1.0 / 30;

double step_between(double earlier_s, double later_s) {
  constexpr double shortest_s = 1e-3;
  constexpr double longest_s = 1;
  return later_s > earlier_s ? std::clamp(later_s - earlier_s, shortest_s, longest_s) : usual_step_s;
}

}  // namespace

Loop::Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options)
    : frame_(observe_first(first, mask)),
      surroundings_(surroundings_of(frame_, options.down)),
      model_(make_model({frame_, surroundings_, options})),
      dynamics_(make_dynamics({frame_, surroundings_, options}, model_)),
      motion_(model_.body.rest.vertices),
      support_(model_.body, surroundings_, frame_),
      segmenter_(frame_, frame_.object, surroundings_.table),
      registration_(model_.body),
      view_(frame_, model_.mesh) {
  settle();
  for (const Query& query : options.points) {
    points_.emplace_back(locate(query, view_), view_.mesh());
  }
  conclude(first, judge(view_));
  result_.timings = {{"predict", 0}, {"segment", 0}, {"register", 0}, {"learn", 0}};
}

const Result& Loop::track(const Frame& frame) {
  Laps laps;
  frame_.load(frame);
  const double step_s = step_between(result_.time_s, frame.time_s);

  support_.apply_to(motion_);
  const Springs pins = grasps_.pins(frame.grippers, *model_.mapping);
  const Prediction prediction = dynamics_->predict(motion_, step_s, pins);
  const Points predicted = model_.mapping->vertices(prediction.position);
  const Doubt doubt = record_.doubt(step_s);
  laps.end("predict");

  view_.move_to(predicted);
  segmenter_.segment(frame_, expectation(doubt.reach_m));
  laps.end("segment");

  const Fit fit = registration_.run(model_, view_, prediction, pins, doubt);
  laps.end("register");

  const Verdict verdict = judge(view_);
  motion_.move_to(fit.nodes, step_s);
  support_.learn(fit.nodes, fit.pull, verdict.sights, step_s);
  record_.learn(predicted, view_.mesh().vertices, verdict, step_s);
  if (verdict.status == Status::tracked) {
    segmenter_.learn(frame_, expectation(2 * view_.depth_margin_m(view_.distance_m())));
  }
  conclude(frame, verdict);
  laps.end("learn");

  result_.timings = laps.all();
  return result_;
}

Expectation Loop::expectation(double error_m) const {
  return {view_.rendering().depth, view_.rendering().box, error_m, 3 * error_m, model_.mesh.radius_m};
}

/// Fits the new model to its own frame. Otherwise the first step would shift it, and every point with it.
void Loop::settle() {
  support_.apply_to(motion_);

  const Prediction prediction = dynamics_->predict(motion_, usual_step_s, Springs());
  view_.move_to(model_.mapping->vertices(prediction.position));
  motion_.position = registration_.run(model_, view_, prediction, Springs(), Doubt()).nodes;
}

/// What the first frame and every later one end with.
void Loop::conclude(const Frame& frame, const Verdict& verdict) {
  const Mesh& mesh = view_.mesh();
  for (const auto& cue : model_.cues) {
    cue->learn(view_);
  }
  grasps_.update(frame.grippers, mesh);
  result_.time_s = frame.time_s;
  result_.status = verdict.status;
  result_.confidence = verdict.confidence;
  result_.mesh = mesh;
  result_.mask = visible_mask(view_);
  result_.measures = {{model_.size_name, model_.size_of(mesh)},
                      {"speed_m_per_s", motion_.velocity.colwise().norm().mean()}};
  result_.vertex_visible.clear();
  result_.points.clear();
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    const bool visible = verdict.sights[vertex] != Sight::hidden;
    result_.vertex_visible.push_back(visible);
    if (points_.empty()) {
      result_.points.push_back({mesh.vertices.col(vertex), view_.pixels().col(vertex), visible, vertex});
    }
  }
  for (MaterialPoint& point : points_) {
    point.follow(mesh);
    result_.points.push_back(point.as_seen_in(view_));
    result_.points.back().id = static_cast<int>(result_.points.size()) - 1;
  }
  frame_.color.release();  // It is the caller's.
}

}  // namespace limber
