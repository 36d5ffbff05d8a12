#pragma once

#include <filesystem>

#include "vision/recordings/clouds/cloud.hpp"

namespace pcl {
struct PCLPointCloud2;
}

// All that reading clouds asks of PCL.
namespace limber::recordings {

/// It refers to the cloud's bytes.
[[nodiscard]] PackedCloud packed_of(const pcl::PCLPointCloud2& cloud);

/// The identity if they are no pose.
[[nodiscard]] Eigen::Isometry3d sensor_pose(const Eigen::Vector4f& origin,
                                            const Eigen::Quaternionf& orientation, double units_per_m);

/// Reads a PCD or PLY file. Throws InputError if it is damaged or too large.
[[nodiscard]] Cloud read_cloud(const std::filesystem::path& file, double units_per_m);

/// The places in `points` of those that have at least two others within `radius`.
[[nodiscard]] std::vector<int> without_strays(const std::vector<Eigen::Vector3f>& points, double radius);

}  // namespace limber::recordings
