#pragma once

#include <functional>
#include <limber/trackers/tracker.hpp>
#include <string>
#include <vector>

#include "simulation/accuracy.hpp"

#include "tests/common/covering.hpp"

namespace limber::test {

using simulation::SimulatedFrame;

/// A small simulated recording, held in memory.
struct Clip {
  std::vector<SimulatedFrame> action;
  std::vector<SimulatedFrame> stillness;  ///< The first moment of the action, with fresh noise in each frame.
  Frame bare_table;
  Eigen::Vector3d down;
};

/// Each kind is simulated once, when it is first asked for.
const Clip& clip_of(std::string_view kind);

/// What a tracker is given of a simulated frame.
using Feed = std::function<Frame(const SimulatedFrame&)>;

/// The default feed: no grippers and no mask.
Frame images_alone(const SimulatedFrame& simulated);

/// What is done to a tracker after it has seen the frame with this index.
using Pause = std::function<void(std::size_t, Tracker&)>;

struct TrialRun {
  std::vector<Result> results;
  simulation::Accuracy accuracy;
};

/// One kind of object with one of its models and predictors.
struct Trial {
  TrackerOptions options;

  [[nodiscard]] std::string name() const {
    return options.object + " as " + options.model + " with physics " + options.physics +
           (options.material ? "from a material" : "");
  }
  /// By how much a model may exceed the bounds because it cannot take every shape. An ellipsoid does not
  /// bend, and parameters without evidence return towards their usual values.
  [[nodiscard]] double leeway() const {
    return options.model == "quadric" ? 2.5 : has_parameters() ? 1.5 : 1;
  }
  [[nodiscard]] bool has_parameters() const { return options.physics == "inertia"; }
  [[nodiscard]] const Clip& clip() const { return clip_of(options.object); }
  [[nodiscard]] const SimulatedFrame& first() const { return clip().action.front(); }

  /// A tracker that has seen the first frame of the action.
  [[nodiscard]] Tracker start() const;

  /// Tracks the landmarks through `frames`.
  [[nodiscard]] TrialRun run(const std::vector<SimulatedFrame>& frames, const Feed& feed = images_alone,
                             const Pause& pause = {}) const;
};

/// Makes the calling test case run once for every model, and the default ones also with no physics and with a
/// material.
Trial each_trial(Coverage coverage = Coverage::thinned);

}  // namespace limber::test
