// The built-in cues, and a user's own parts in a tracker.

#include "tests/common/cue_conformance.hpp"
#include "tests/common/plugins.hpp"
#include "tests/input_error.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// With a pose, and with every pixel ignored.
Frame blind(const SimulatedFrame& simulated) {
  Frame frame = images_alone(simulated);
  frame.pose = simulated.to_table;
  frame.ignored = cv::Mat1b(frame.size(), 255);
  return frame;
}

Tracker on_table(const Trial& trial, plugin::Parts parts) {
  Frame first = images_alone(trial.first());
  first.pose = trial.first().to_table;
  TrackerOptions options = trial.options;
  options.plugins = std::move(parts);
  return {first, trial.first().truth.mask, options};
}

TEST_CASE("Every cue for depth conforms") {
  const Trial trial = each_trial(Coverage::whole);
  INFO(trial.name());
  const std::vector<SimulatedFrame>& still = trial.clip().stillness;
  check_cues(still[0].frame, still[0].truth.mask, still[1].frame, trial.options);
}

TEST_CASE("A stiff cue or energy of one's own puts a vertex where it says, in the world's frame") {
  const Trial trial = each_trial();
  const bool is_cue = GENERATE(true, false);
  CAPTURE(trial.name(), is_cue);
  const Vector3d target = on_table(trial, {}).result().mesh.vertices.col(3) + Vector3d(0.004, -0.003, 0.01);
  const auto part = std::make_shared<FixedSprings>(
      std::vector<plugin::Spring>{{{{3, 1}}, target, 1e11 * Matrix3d::Identity()}});
  Tracker tracker =
      on_table(trial, is_cue ? plugin::Parts{.cues = {part}} : plugin::Parts{.energies = {part}});
  CHECK((tracker.track(blind(trial.clip().stillness[1])).mesh.vertices.col(3) - target).norm() < 1e-3);
}

TEST_CASE("A motion model of one's own carries what is not seen, and is given again to resume") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  const Vector3d belt(0.09, 0, 0);  // Across the line of sight, along which a blind tracker holds it.
  const plugin::Parts parts{.motion_model = std::make_shared<Coasting>(1e-6, belt)};
  Tracker tracker = on_table(trial, parts);
  const Points start = tracker.result().mesh.vertices;
  for (int frame = 1; frame <= 10; ++frame) {
    tracker.track(blind(trial.clip().stillness[frame]));
    if (frame == 5) {
      CHECK_THAT(input_error([&] { return Tracker::resume(tracker.save()); }), ContainsSubstring("plug-ins"));
      tracker = Tracker::resume(tracker.save(), nullptr, parts);
    }
  }
  const Vector3d moved = (tracker.result().mesh.vertices - start).rowwise().mean();
  const Vector3d carried = belt * tracker.result().time_s;
  CHECK((moved - carried).norm() < 0.15 * carried.norm());  // The table holds a rope back a little.
}

TEST_CASE("An unsound plug-in is refused") {
  const Trial trial{{.object = "rope"}};
  const auto complaint = [&](const plugin::Parts& parts) {
    return input_error([&] { return on_table(trial, parts).track(blind(trial.clip().stillness[1])).status; });
  };
  const Matrix3d unit = Matrix3d::Identity();
  const Vector3d nowhere = Vector3d::Constant(std::nan(""));
  for (const plugin::Spring& spring : std::vector<plugin::Spring>{
           {{}, Vector3d::Zero(), unit},
           {{{-1, 1}}, Vector3d::Zero(), unit},
           {{{100'000, 1}}, Vector3d::Zero(), unit},
           {{{0, 1}, {1, 1}, {2, 1}, {3, 1}}, Vector3d::Zero(), unit},
           {{{0, 1}}, nowhere, unit},
           {{{0, 1}}, Vector3d::Zero(), -unit},
           {{{0, 1}}, Vector3d::Zero(), Matrix3d::Ones().triangularView<Eigen::Upper>()}}) {
    const auto part = std::make_shared<FixedSprings>(std::vector{spring});
    CHECK_THAT(complaint({.cues = {part}}), ContainsSubstring("plug-in's spring"));
    CHECK_THAT(complaint({.energies = {part}}), ContainsSubstring("plug-in's spring"));
  }
  CHECK_THAT(complaint({.motion_model = std::make_shared<Coasting>(1, nowhere)}),
             ContainsSubstring("prediction"));
  CHECK_THAT(complaint({.cues = {nullptr}}), ContainsSubstring("null"));
  const plugin::Parts coasting{.motion_model = std::make_shared<Coasting>(1)};
  CHECK_THAT(input_error([&] {
               return Tracker(trial.first().frame, trial.first().truth.mask,
                              {.object = "outline", .plugins = coasting});
             }),
             ContainsSubstring("level set"));
  CHECK_THAT(input_error([&] { return on_table({{.object = "rope", .learns_material = true}}, coasting); }),
             ContainsSubstring("both predict"));
}

}  // namespace
}  // namespace limber::test
