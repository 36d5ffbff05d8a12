#pragma once

#include <limber/trackers/result.hpp>

#include "trackers/observation/view.hpp"

namespace limber::tracking {

/// How well a frame bears out the model fitted to it.
struct FitQuality {
  std::vector<Visibility> visibilities;  ///< Of each vertex.
  Status status = Status::tracked;
  double confidence = 1;
  double visible_share = 1;  ///< The share that can be checked, of what faces the camera,
  double agreement = 1;      ///< and the share of that which is borne out.

  /// Those that are seen, if the object is tracked.
  [[nodiscard]] std::vector<int> trusted_vertices() const;

  /// Whether next to nothing of the object is seen.
  [[nodiscard]] bool is_blind() const {
    constexpr double least_share = 0.05;
    return static_cast<double>(std::ranges::count(visibilities, Visibility::seen)) <
           least_share * static_cast<double>(visibilities.size());
  }
};

[[nodiscard]] FitQuality judge(const View& view);

/// The pixels that segmentation gave to the object and that the model accounts for.
[[nodiscard]] Mask visible_mask(const View& view);

}  // namespace limber::tracking
