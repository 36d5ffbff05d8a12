#pragma once

#include "physics/dynamics.hpp"
#include "vision/observation.hpp"

namespace limber {

/// The first frame, segmented by the user's mask, with the sensor's noise measured.
/// Throws InputError if the mask is empty or the depth under it is missing or implausible.
[[nodiscard]] Observation observe_first(const Frame& first, const cv::Mat& mask);

/// The table and gravity. `down`, if given, decides gravity.
[[nodiscard]] Surroundings surroundings_of(const Observation& first, std::optional<Eigen::Vector3d> down);

}  // namespace limber
