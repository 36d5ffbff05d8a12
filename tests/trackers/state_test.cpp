// Saving and resuming trackers with depth, against one that never stops and against simulated truth.

#include "tests/catch.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

/// A rope that is dragged by grippers, at a size that suits a committed file.
std::vector<SimulatedFrame> small_rope_clip() {
  simulation::SimulatedRecording recording({.object = "rope", .size = {200, 150}, .frames = 30});
  std::vector<SimulatedFrame> frames;
  while (auto simulated = recording.next()) {
    frames.push_back(std::move(*simulated));
  }
  return frames;
}

constexpr std::size_t small_rope_stop = 16;

std::string small_rope_state() {
  const std::vector<SimulatedFrame> frames = small_rope_clip();
  Tracker tracker(
      frames[0].frame, frames[0].truth.mask,
      {.object = "rope", .points = simulation::Accuracy(frames[0].truth).queries(), .learns_material = true});
  for (std::size_t index = 1; index < small_rope_stop; ++index) {
    tracker.track(frames[index].frame);
  }
  return tracker.save();
}

}  // namespace

TEST_CASE("A resumed tracker goes on as accurately as one that never stops, also on another mesh") {
  constexpr std::size_t stop = 14;
  const Trial trial = each_trial();
  INFO(trial.name());
  const std::vector<SimulatedFrame> frames(trial.clip().action.begin(),
                                           trial.clip().action.begin() + stop + 9);
  std::string state;
  const TrialRun run = trial.run(frames, &SimulatedFrame::frame, [&](std::size_t index, Tracker& tracker) {
    state = index == stop ? tracker.save() : state;
  });
  const auto error_m = [&](const Result& result) {
    simulation::Accuracy accuracy(frames.front().truth);
    accuracy.add(accuracy.landmarks(frames.back()), result.points);
    return accuracy.error_m();
  };
  const auto at_end = [&](Tracker tracker) {
    CHECK(are_same(tracker.result(), run.results[stop]));
    for (std::size_t index = stop + 1; index < frames.size(); ++index) {
      tracker.track(frames[index].frame);
    }
    return tracker.result();
  };
  const Result& steady = run.results.back();

  const Result resumed = at_end(Tracker::resume(state, own_shape(trial.options)));
  CHECK(error_m(resumed) < 1.1 * error_m(steady));
  CHECK(gap_between(resumed, steady) < 0.001 * trial.leeway());

  const Result remeshed = at_end(Tracker::resume(with_other_mesh(state), own_shape(trial.options)));
  CHECK(error_m(remeshed) < error_m(steady) + 0.002 * trial.leeway());
  CHECK(gap_between(remeshed, steady) < gap_between(run.results[stop], steady) / 2);
}

TEST_CASE("On another mesh, the points are still the vertices of the saved one") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  Tracker steady = trial.start();
  for (std::size_t index = 1; index < 10; ++index) {
    steady.track(trial.clip().action[index].frame);
  }
  Tracker resumed = Tracker::resume(with_other_mesh(steady.save()));
  const Frame& next = trial.clip().action[10].frame;
  CHECK(gap_between(resumed.track(next), steady.track(next)) < 0.0015);
  CHECK(resumed.setup().shape.vertices.col(0) != steady.setup().shape.vertices.col(0));
}

TEST_CASE("A resumed tracker has its speed, its grasps and the material that it had learned") {
  Material slippery = typical_material(GENERATE("rope", "cloth", "solid"));
  slippery.friction = 0.1;
  const Trial trial{{.object = slippery.object, .material = slippery, .learns_material = true}};
  INFO(trial.name());
  const std::vector<SimulatedFrame>& action = trial.clip().action;
  Tracker steady(action[0].frame, action[0].truth.mask, trial.options);
  for (std::size_t index = 1; index < 28; ++index) {
    steady.track(action[index].frame);
  }
  Tracker resumed = Tracker::resume(steady.save());
  CHECK(resumed.setup().velocity.isApprox(steady.setup().velocity));
  CHECK(resumed.down() == steady.down());

  Simulator expected = steady.forecast();
  Simulator forecast = resumed.forecast();
  for (std::size_t index = 28; index < 33; ++index) {
    expected.advance(1.0 / 30, {action[index].frame.grippers});
    forecast.advance(1.0 / 30, {action[index].frame.grippers});
  }
  CHECK((forecast.shape().vertices - expected.shape().vertices).colwise().norm().maxCoeff() < 1e-4);

  const Material learned = steady.result().material.value();
  const Material& kept = resumed.track(action[28].frame).material.value();
  CHECK(learned.friction != slippery.friction);
  CHECK((kept.friction == learned.friction && kept.stiffness == learned.stiffness &&
         kept.bending == learned.bending));
}

TEST_CASE("A state of an earlier release goes on with the right points") {
  const std::vector<SimulatedFrame> frames = small_rope_clip();
  Tracker tracker = Tracker::resume(released_state("format_1_rope"));
  simulation::Accuracy accuracy(frames[0].truth);
  for (std::size_t index = small_rope_stop; index < frames.size(); ++index) {
    accuracy.add(accuracy.landmarks(frames[index]), tracker.track(frames[index].frame).points);
  }
  CHECK(accuracy.error_m() < std::min(0.012, accuracy.standing_still_m() / 3));
}

TEST_CASE("A state that is damaged, cut off, newer or of something else is refused") {
  const std::string state = released_state("format_1_rope");
  const auto error_of = [](const std::string& bytes) {
    return input_error([&] { return Tracker::resume(bytes); });
  };
  for (std::size_t place = 0; place < state.size(); place += 1 + place / 8) {
    CAPTURE(place);
    CHECK_THAT(error_of(state.substr(0, place)), ContainsSubstring("cut off"));
    std::string flipped = state;
    flipped[place] ^= 4;
    CHECK_THAT(error_of(flipped), ContainsSubstring("saved state"));
  }
  CHECK_THAT(error_of(state + '\n'), ContainsSubstring("damaged"));
  CHECK_THAT(error_of("frame,id,x,y,z"), ContainsSubstring("no saved state"));
  CHECK_THAT(error_of(std::string(state).replace(8, 1, "\2")), ContainsSubstring("newer limber"));
  CHECK_THAT(input_error([&] { return SceneTracker::resume(state); }), ContainsSubstring("as a Tracker"));
  CHECK_THAT(error_of(altered(Trial{{.object = "rope"}}.start().save(),
                              [](NamedBlocks& blocks) { blocks.erase("objects/0/nodes"); })),
             ContainsSubstring("objects/0/nodes"));
  CHECK(error_of(altered(state, [](NamedBlocks& blocks) { blocks["added/later"] = {}; })) == "(no error)");
}

TEST_CASE("A state has every part that the first release saved") {
  // That file has one hint which the release no longer wrote.
  CHECK_THAT(parts_lost(released_state("format_1_rope"), small_rope_state()),
             Equals(std::vector<std::string>{"objects/0/sensor/is_lost"}));
}

}  // namespace limber::test
