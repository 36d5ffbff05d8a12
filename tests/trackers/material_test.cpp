#include <algorithm>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

Frame with_grippers(const SimulatedFrame& simulated) {
  return simulated.frame;
}

}  // namespace

TEST_CASE("Every physical model serves to track") {
  const std::string object = GENERATE("rope", "cloth", "solid");
  std::vector<PhysicsModel> models = physics_models(object);
  std::erase_if(models, [](const PhysicsModel& model) { return !model.is_general; });
  const std::size_t count = models.size();
  const std::string physics(models.at(GENERATE_COPY(range<std::size_t>(1, count))).name);
  CAPTURE(object, physics);
  const Trial trial{{.object = object, .physics = physics}};
  const TrialRun run =
      trial.run({trial.clip().action.begin(), trial.clip().action.begin() + 20}, with_grippers);
  CHECK(run.accuracy.error_m() < std::min(0.008, run.accuracy.standing_still_m() / 2));
  CHECK(run.results.back().material.value().physics == physics);
  CHECK(run.results.back().strain.strain.size() == run.results.back().mesh.vertices.cols());
  CHECK(run.results.back().strain.stress.allFinite());
}

TEST_CASE("A forecast along the grippers' path comes true, and leaves the tracker as it was") {
  constexpr std::size_t now = 14;
  constexpr std::size_t then = 26;
  const std::string object = GENERATE("rope", "cloth");
  const bool has_material = GENERATE(false, true);
  CAPTURE(object, has_material);
  const std::vector<SimulatedFrame>& action = clip_of(object).action;
  const TrackerOptions options{
      .object = object, .material = has_material ? std::optional(typical_material(object)) : std::nullopt};
  Tracker asked(action[0].frame, action[0].truth.mask, options);
  Tracker unasked(action[0].frame, action[0].truth.mask, options);
  std::optional<Simulator> forecast;
  Points start;
  for (std::size_t i = 1; i <= then; ++i) {
    if (forecast) {
      forecast->advance(1 / 30.0, {action[i].frame.grippers});
    }
    asked.track(action[i].frame);
    unasked.track(action[i].frame);
    if (i == now) {
      forecast = asked.forecast();
      start = asked.result().mesh.vertices;
    }
  }
  const Points& found = asked.result().mesh.vertices;
  CHECK(found == unasked.result().mesh.vertices);
  CHECK((forecast->shape().vertices - found).colwise().norm().mean() <
        0.35 * (start - found).colwise().norm().mean());
}

TEST_CASE("A tracker that learns its material mends a wrong friction") {
  Material slippery = typical_material("rope");
  slippery.friction = 0.1;
  const Trial trial{{.object = "rope", .material = slippery, .learns_material = true}};
  CHECK(trial.run(trial.clip().action, with_grippers).results.back().material.value().friction > 0.13);
}

TEST_CASE("A material is refused where it would be ignored") {
  Trial trial{{.object = "cloth", .material = typical_material("cloth")}};
  SECTION("another kind's") {
    trial.options.material = typical_material("rope");
  }
  SECTION("without physics") {
    trial.options.physics = "none";
  }
  SECTION("a model of parameters") {
    trial.options.model = "spline";
  }
  CHECK_THAT(input_error([&] { return trial.start(); }), ContainsSubstring("material"));
}

}  // namespace limber::test
