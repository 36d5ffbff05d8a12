#include "tests/trackers/trial.hpp"

#include <limber/trackers/learning.hpp>
#include <map>
#include <span>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/parametric/basics.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

Clip simulate(const std::string& object) {
  const cv::Size size(320, 240);
  simulation::SimulatedRecording action({.object = object, .size = size, .frames = 40});
  Clip clip;
  while (auto simulated = action.next()) {
    clip.action.push_back(std::move(*simulated));
  }
  clip.bare_table = action.bare_table();
  clip.down = action.down();

  simulation::SimulatedRecording endless({.object = object, .size = size, .frames = 1'000'000});
  while (clip.stillness.size() < 12) {
    clip.stillness.push_back(endless.next().value());
  }
  return clip;
}

/// A learned shape in its own size, as a user might write it.
class Rehearsed final : public ParametricShape {
 public:
  Rehearsed(LearnedShape learned, const Points& example)
      : learned_(std::move(learned)),
        size_m_(std::sqrt((example.colwise() - example.rowwise().mean()).colwise().squaredNorm().mean())) {
    if (learned_.mean.triangles.empty()) {
      learned_.mean.segments = chain(static_cast<int>(example.cols()));
    }
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return std::vector<Parameter>(learned_.modes.cols() + 1, {"weight", 0, 1});
  }

  [[nodiscard]] Mesh mesh(const Eigen::VectorXd& values) const override {
    return LinearShape(scaled(learned_.mean), jacobian(values), {}).mesh(values);
  }

  [[nodiscard]] Eigen::MatrixXd jacobian(const Eigen::VectorXd& /*values*/) const override {
    Eigen::MatrixXd modes(learned_.modes.rows(), learned_.modes.cols() + 1);
    modes << learned_.modes, 0.2 * flat(learned_.mean.vertices);
    return size_m_ * modes;
  }

 private:
  [[nodiscard]] Mesh scaled(Mesh mesh) const {
    mesh.vertices *= size_m_;
    return mesh;
  }

  LearnedShape learned_;
  double size_m_;
};

/// What a model that needs a shape learns from the default model's result.
Shape shape_for(const std::string& object, std::string_view model) {
  if (model != "eigenmodes" && model != "own") {
    return {};
  }
  std::vector<ShapeExample> examples;
  for (const Result& result : Trial{{.object = object}}.run(clip_of(object).action).results) {
    examples.push_back({"a frame", result.mesh});
  }
  const LearnedShape learned = learn_shape(examples);
  return model == "own" ? Shape(std::make_shared<Rehearsed>(learned, examples.front().mesh.vertices))
                        : Shape(learned);
}

std::vector<Trial> all_trials() {
  std::vector<Trial> trials;
  for (const ObjectKind& kind : object_kinds()) {
    if (!kind.needs_depth) {
      continue;
    }
    for (const ModelKind& model : kind.models) {
      const bool is_default = &model == &kind.models.front();
      for (const std::string_view physics : std::span(model.physics).first(is_default ? 2 : 1)) {
        const std::string object(kind.name);
        trials.push_back({{.object = object,
                           .model = std::string(model.name),
                           .physics = std::string(physics),
                           .shape = shape_for(object, model.name)}});
      }
    }
    trials.push_back({{.object = std::string(kind.name), .material = typical_material(kind.name)}});
  }
  return trials;
}

}  // namespace

const Clip& clip_of(std::string_view kind) {
  static std::map<std::string, Clip> clips;
  const std::string object(kind);
  if (!clips.contains(object)) {
    clips.emplace(object, simulate(object));
  }
  return clips.at(object);
}

Frame images_alone(const SimulatedFrame& simulated) {
  Frame frame = simulated.frame;
  frame.grippers.clear();
  return frame;
}

Tracker Trial::start() const {
  return {images_alone(first()), first().truth.mask, options};
}

TrialRun Trial::run(const std::vector<SimulatedFrame>& frames, const Feed& feed, const Pause& pause) const {
  TrialRun run{{}, simulation::Accuracy(frames.front().truth)};
  TrackerOptions with_landmarks = options;
  with_landmarks.points = run.accuracy.queries();
  Tracker tracker(feed(frames.front()), frames.front().truth.mask, with_landmarks);
  run.results.push_back(tracker.result());
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (pause) {
      pause(i - 1, tracker);
    }
    run.results.push_back(tracker.track(feed(frames[i])));
    run.accuracy.add(run.accuracy.landmarks(frames[i]), run.results.back().points);
  }
  return run;
}

Trial each_trial(Coverage coverage) {
  static const std::vector<Trial> trials = all_trials();
  return each_of(trials, coverage);
}

}  // namespace limber::test
