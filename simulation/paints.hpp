#pragma once

#include <Eigen/Core>
#include <functional>

namespace limber::simulation {

/// Red, green and blue, from 0 to 1.
using Colour = Eigen::Array3d;

/// The colour of a material point.
using Paint = std::function<Colour(const Eigen::Vector3d&)>;

[[nodiscard]] Paint plain(const Colour& colour);

/// Planks that run along x.
[[nodiscard]] Colour wood(const Eigen::Vector3d& point_m);

/// Twisted strands, for the material points of a `tube`.
[[nodiscard]] Colour braid(const Eigen::Vector3d& point);

/// Flowers on the x-y plane. No two are alike.
[[nodiscard]] Colour floral_print(const Eigen::Vector3d& point_m);

[[nodiscard]] Colour foam(const Eigen::Vector3d& point_m);

}  // namespace limber::simulation
