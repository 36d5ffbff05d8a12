#pragma once

#include <limber/shapes/mesh.hpp>
#include "trackers/observation/observation_model.hpp"

namespace limber::tracking {

inline constexpr double diameters_per_segment = 1.3;
inline constexpr int fewest_rope_vertices = 16;
inline constexpr int most_rope_vertices = 80;  // Of one rod with no knot.
inline constexpr int fewest_knot_crossings = 3;

struct TracedRope {
  Mesh mesh;
  std::optional<Eigen::Vector2d> undecided_crossing{};  ///< The pixel of one that may well be the other way.
};

/// The centre lines and radius of the rope under a mask: a chain, a ring, or either with branches. Throws
/// InputError if the mask is not rope-like.
[[nodiscard]] TracedRope rope_from_mask(const ObservationModel& model, const vision::Observation& frame,
                                        const cv::Mat1b& mask);

/// The same as one open chain, without its branches.
[[nodiscard]] Mesh line_from_mask(const ObservationModel& model, const vision::Observation& frame,
                                  const cv::Mat1b& mask);

/// The same for a mask that is not empty, and whose pieces need not line up: the longest stretch first.
[[nodiscard]] std::vector<Mesh> stretches_of_rope(const ObservationModel& model,
                                                  const vision::Observation& frame, const cv::Mat1b& mask);

}  // namespace limber::tracking
