#pragma once

#include <filesystem>

#include "vision/recordings/clouds/cloud.hpp"

// All that limber asks of PCL.
namespace limber {

/// Reads a PCD or PLY file. Throws InputError if it is damaged or too large.
[[nodiscard]] Cloud read_cloud(const std::filesystem::path& file, double units_per_m);

/// The places in `points` of those that have at least two others within `radius`.
[[nodiscard]] std::vector<int> without_strays(const std::vector<Eigen::Vector3f>& points, double radius);

}  // namespace limber
