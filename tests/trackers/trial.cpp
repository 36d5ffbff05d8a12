#include "tests/trackers/trial.hpp"

#include <map>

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

std::vector<Trial> all_trials() {
  std::vector<Trial> trials;
  for (const ObjectKind& kind : object_kinds()) {
    if (!kind.needs_depth) {
      continue;
    }
    for (const std::string_view physics : kind.physics) {
      trials.push_back({{.object = std::string(kind.name), .physics = std::string(physics)}});
    }
  }
  return trials;
}

}  // namespace

const Clip& clip_of(const std::string& object) {
  static std::map<std::string, Clip> clips;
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

TrialRun Trial::run(const std::vector<SimulatedFrame>& frames, const Feed& feed) const {
  TrialRun run{{}, simulation::Accuracy(frames.front().truth)};
  TrackerOptions with_landmarks = options;
  with_landmarks.points = run.accuracy.queries();
  Tracker tracker(feed(frames.front()), frames.front().truth.mask, with_landmarks);
  run.results.push_back(tracker.result());
  for (std::size_t i = 1; i < frames.size(); ++i) {
    run.results.push_back(tracker.track(feed(frames[i])));
    run.accuracy.add(run.accuracy.landmarks(frames[i]), run.results.back().points);
  }
  return run;
}

Trial each_trial() {
  static const std::vector<Trial> trials = all_trials();
  return trials.at(GENERATE(range<std::size_t>(0, trials.size())));
}

}  // namespace limber::test
