#pragma once

#include "trackers/cues/cue.hpp"
#include "trackers/status/status_machine.hpp"

namespace limber::tracking {

/// How well a frame bears out the model fitted to it.
struct FitQuality : Assessment {
  Evidence evidence;
  std::vector<Visibility> visibilities;  ///< Of each vertex.
  // What the `Appraiser` measures.
  double strain = 0;                  ///< The mean, of the links that keep their length.
  double misfit = 0;                  ///< See `Detector::misfit`,
  std::optional<double> familiarity;  ///< and `Cue::familiarity`.

  /// Those that are seen, if the object is tracked.
  [[nodiscard]] std::vector<int> trusted_vertices() const;

  /// Whether next to nothing of the object is seen.
  [[nodiscard]] bool is_blind() const {
    constexpr double least_share = 0.05;
    return static_cast<double>(std::ranges::count(visibilities, Visibility::seen)) <
           least_share * static_cast<double>(visibilities.size());
  }
};

/// The view's frame as the cues that know the object's appearance read it, in place of segmentation.
[[nodiscard]] vision::Observation as_recognised(const View& view, const Cues& cues);

[[nodiscard]] FitQuality judge(const View& view);

/// The pixels that segmentation gave to the object and that the model accounts for.
[[nodiscard]] Mask visible_mask(const View& view);

}  // namespace limber::tracking
