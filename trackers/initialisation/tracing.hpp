#pragma once

#include <optional>

#include "trackers/observation/view.hpp"

namespace limber::tracking {

// Models of video, from the masks that users give.

/// The outline of the largest piece of a mask, with a positive shoelace area. Empty if the mask is.
[[nodiscard]] Points outline_round(const cv::Mat1b& mask, const vision::Observation& frame);

/// The same as a loop of `count` even segments. Throws InputError if the mask is too small.
[[nodiscard]] Mesh even_outline(const cv::Mat1b& mask, const vision::Observation& frame, int count);

/// The curve as a correction marks it, with its ends in the same order. Nothing if the model has reached the
/// marks already, or if they show only a part of a curve that is `rest` and never `grows`.
[[nodiscard]] std::optional<Mesh> corrected_line(const View& view, const Mesh& rest, bool grows);

/// The shift from the middle of a mesh to that of a mask, if most of the mask lies off it.
[[nodiscard]] std::optional<Eigen::Affine3d> move_onto(const cv::Mat1b& mask, const View& last,
                                                       const Camera& camera);

/// Whether the frame has a correction that differs much from the region that the model covers.
[[nodiscard]] bool is_corrected(const View& view);

}  // namespace limber::tracking
