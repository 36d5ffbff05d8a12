#pragma once

#include <functional>
#include "vision/recordings/calibration/calibration.hpp"
#include "vision/recordings/clouds/cloud.hpp"

// A cloud seldom says which camera took it. These work out one from which to look at it.
namespace limber::recordings {

/// The first of the clouds that `next` gives which has enough points for that. A crop filter's is empty until
/// the object comes. Throws Malformed if there is none.
[[nodiscard]] Cloud first_with_points(const std::function<std::optional<Cloud>()>& next);

/// The pose of the camera that took the cloud, for one whose intrinsics are given. Throws InputError if it is
/// not in a camera's frame.
[[nodiscard]] Eigen::Isometry3d viewpoint_for(const Cloud& cloud);

/// The pose of a camera that has the cloud before it: the cloud's own, if that is a camera's frame.
/// Throws Malformed if it has too few points to tell.
[[nodiscard]] Eigen::Isometry3d viewpoint_of(const Cloud& cloud);

/// The camera whose pixels the points are, or else one whose pixels suit their spacing.
[[nodiscard]] Calibration calibration_for(const Cloud& cloud, const Eigen::Isometry3d& to_camera);

/// The points that are in front of the camera, as x/z and y/z.
[[nodiscard]] std::vector<Eigen::Vector2d> rays_of(const Cloud& cloud, const Eigen::Isometry3d& to_camera);

/// The distance to the nearest other ray that `share` of them do not exceed.
[[nodiscard]] double spacing_of(const std::vector<Eigen::Vector2d>& rays, double share);

/// Whether nearly all rays pass through the centres of pixels.
[[nodiscard]] bool lie_on_pixels(const std::vector<Eigen::Vector2d>& rays, const Camera& camera);

}  // namespace limber::recordings
