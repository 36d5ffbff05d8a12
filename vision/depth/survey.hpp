#pragma once

#include <optional>

#include <limber/plane.hpp>
#include "vision/observation.hpp"

namespace limber::vision {

/// The sensor's depth noise over distance squared, from how rough the surfaces at about `distance_m` look.
[[nodiscard]] double estimate_noise_per_m(const cv::Mat1f& depth, double distance_m);

/// The large planes that reach the edge of the image, as tables and walls do and the object does not.
[[nodiscard]] std::vector<Plane> scenery_planes(const Observation& frame);

/// The plane that the masked object lies on or hangs over, with its normal up. A wall does not count.
[[nodiscard]] std::optional<Plane> find_table(const Observation& frame, const cv::Mat1b& mask,
                                              const std::optional<Eigen::Vector3d>& down);

/// The depth at which a pixel's ray meets a plane that faces the camera, or 0 if it never does.
[[nodiscard]] double depth_of(const Plane& plane, const Camera& camera, const Eigen::Vector2d& pixel);

}  // namespace limber::vision
