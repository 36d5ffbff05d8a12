#pragma once

#include <functional>

#include "simulation/faults.hpp"

namespace limber::simulation {

/// How a tracker did in one frame.
struct FrameScore {
  Status status = Status::tracked;
  /// The mean distance of the points from the truth. Without points, 1 less the overlap J of the masks.
  double error = 0;
  bool is_bad = false;     ///< Over 30 mm off; in video, J under 0.3 or over a tenth of its size off.
  bool is_hidden = false;  ///< Nothing of the object shows, or in RGB-D nothing has depth.
};

/// Is shown each frame and its result.
using FrameObserver = std::function<void(const LabelledFrame&, const Result&, const FrameScore&)>;

/// Tracks a recording, with its first points as the queries.
[[nodiscard]] std::vector<FrameScore> grades_of(const std::vector<LabelledFrame>& recording,
                                                TrackerOptions options, const FrameObserver& observer = {});

/// What came of a fault.
struct FaultOutcome {
  static constexpr int frames_to_find = 15;
  static constexpr int frames_judged = 20;  ///< After those, for `error`.

  int unnoticed = 0;  ///< The frames in which the object was hidden and yet called tracked.
  /// From the end of the fault until it is tracked and not bad for five frames on end. Nothing if never.
  std::optional<int> found_after{};
  double error = 0;
  double undisturbed_error = 0;  ///< In the same frames without the fault.
};

[[nodiscard]] FaultOutcome outcome_of(const FaultPlan& plan, const std::vector<FrameScore>& grades,
                                      const std::vector<FrameScore>& undisturbed);

/// Plays a recording forwards and backwards until it has so many frames, a steady time apart.
[[nodiscard]] std::vector<LabelledFrame> back_and_forth(const std::vector<LabelledFrame>& recording,
                                                        int frames);

}  // namespace limber::simulation
