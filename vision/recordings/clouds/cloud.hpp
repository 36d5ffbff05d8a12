#pragma once

#include <Eigen/Geometry>
#include <bit>
#include <cstdint>
#include <map>
#include <opencv2/core/matx.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace limber::recordings {

inline constexpr std::uint64_t max_cloud_points = 17'000'000;

struct Cloud {
  std::vector<Eigen::Vector3d> points;  ///< In metres. Not finite where there is none.
  std::vector<cv::Vec3b> colors;        ///< BGR: one for each point, or none.
  std::size_t width = 0;                ///< Of its rows. There is only one unless it is organised.
  Eigen::Isometry3d viewpoint = Eigen::Isometry3d::Identity();  ///< The camera's pose, if the file says.
};

/// Points as PCL and ROS store them.
struct PackedCloud {
  /// As in sensor_msgs/PointField.
  enum FieldType : std::uint8_t { int8 = 1, uint8, int16, uint16, int32, uint32, float32, float64 };

  struct Field {
    std::uint64_t offset = 0;
    std::uint8_t type = 0;  ///< A FieldType, if the file is sound.
  };

  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::map<std::string, Field> fields;
  std::endian order = std::endian::little;
  std::uint64_t point_bytes = 0;
  std::uint64_t row_bytes = 0;
  std::string_view bytes;
  bool zero_is_missing = true;  ///< Many programs write zeros for a point that is missing.
};

/// Throws Malformed if it has no x, y and z, too few bytes or too many points.
[[nodiscard]] Cloud unpack_cloud(const PackedCloud& packed, double units_per_m);

/// The identity if they are no pose.
[[nodiscard]] Eigen::Isometry3d sensor_pose(const Eigen::Vector3d& origin,
                                            const Eigen::Quaterniond& orientation);

}  // namespace limber::recordings
