#pragma once

#include <functional>

#include "simulation/faults.hpp"

namespace limber::simulation {

/// How a tracker did in one frame.
struct Grade {
  Status status = Status::tracked;
  /// The mean distance of the points from the truth. Without points, 1 less the overlap J of the masks.
  double error = 0;
  bool is_bad = false;     ///< Over 30 mm off; in video, J under 0.3 or over a tenth of its size off.
  bool is_hidden = false;  ///< Nothing of the object shows, or in RGB-D nothing has depth.
};

/// Is shown each frame and its result.
using Onlooker = std::function<void(const Exhibit&, const Result&, const Grade&)>;

/// Tracks a recording, with its first points as the queries.
[[nodiscard]] std::vector<Grade> grades_of(const std::vector<Exhibit>& recording, TrackerOptions options,
                                           const Onlooker& onlooker = {});

/// What came of a fault.
struct Aftermath {
  static constexpr int frames_to_find = 15;
  static constexpr int frames_judged = 20;  ///< After those, for `error`.

  int unnoticed = 0;  ///< The frames in which the object was hidden and yet called tracked.
  /// From the end of the fault until it is tracked and not bad for five frames on end. Nothing if never.
  std::optional<int> found_after{};
  double error = 0;
  double undisturbed_error = 0;  ///< In the same frames without the fault.
};

[[nodiscard]] Aftermath aftermath_of(const FaultPlan& plan, const std::vector<Grade>& grades,
                                     const std::vector<Grade>& undisturbed);

/// Plays a recording forwards and backwards until it has so many frames, a steady time apart.
[[nodiscard]] std::vector<Exhibit> back_and_forth(const std::vector<Exhibit>& recording, int frames);

}  // namespace limber::simulation
