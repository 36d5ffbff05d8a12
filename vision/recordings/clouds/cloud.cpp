#include "vision/recordings/clouds/cloud.hpp"

#include <fmt/core.h>

#include <limits>
#include <opencv2/core/saturate.hpp>

#include "vision/recordings/binary/byte_reader.hpp"

namespace limber::recordings {
namespace {

using enum PackedCloud::FieldType;

/// One point's bytes.
struct PackedPoint {
  std::string_view bytes;
  std::endian order;

  [[nodiscard]] ByteReader at(const PackedCloud::Field& field) const {
    ByteReader reader(bytes, order);
    reader.take(field.offset);
    return reader;
  }

  [[nodiscard]] double number(const PackedCloud::Field& field) const {
    switch (field.type) {
      case float32:
        return at(field).read<float>();
      case float64:
        return at(field).read<double>();
      case uint8:
        return at(field).read<std::uint8_t>();
      case int16:
        return at(field).read<std::int16_t>();
      case uint16:
        return at(field).read<std::uint16_t>();
      case int32:
        return at(field).read<std::int32_t>();
      default:
        throw Malformed("a field of a cloud has a type that limber does not read");
    }
  }

  [[nodiscard]] uchar channel(const PackedCloud::Field& field) const {
    const double value = number(field) * (field.type >= float32 ? 255 : field.type == uint16 ? 1.0 / 257 : 1);
    return value > 0 ? cv::saturate_cast<uchar>(std::min(value, 255.0)) : 0;
  }
};

std::vector<PackedCloud::Field> fields_named(const PackedCloud& cloud,
                                             std::initializer_list<const char*> names) {
  std::vector<PackedCloud::Field> found;
  for (const char* const name : names) {
    if (const auto field = cloud.fields.find(name); field != cloud.fields.end()) {
      found.push_back(field->second);
    }
  }
  return found;
}

}  // namespace

Cloud unpack_cloud(const PackedCloud& packed, double units_per_m) {
  constexpr double farthest = 1e9;
  const auto xyz = fields_named(packed, {"x", "y", "z"});
  const auto rgb = fields_named(packed, {"rgb", "rgba"});
  const auto bgr = fields_named(packed, {"blue", "green", "red", "b", "g", "r"});
  const std::uint64_t count = packed.width * packed.height;
  const std::uint64_t row_bytes =
      std::max(packed.height > 1 ? packed.row_bytes : 0, packed.width * packed.point_bytes);
  if (xyz.size() != 3) {
    throw Malformed("a cloud has no x, y and z");
  }
  if (count > max_cloud_points ||
      (count > 0 && (packed.point_bytes == 0 || packed.point_bytes > packed.bytes.size() / count))) {
    throw Malformed(
        fmt::format("a cloud of {} points is cut short, or over the limit of {}", count, max_cloud_points));
  }
  Cloud cloud{.points = {}, .colors = {}, .width = packed.width};
  cloud.points.reserve(count);
  for (std::uint64_t index = 0; index < count; ++index) {
    ByteReader place(packed.bytes);
    place.take(index / packed.width * row_bytes + index % packed.width * packed.point_bytes);
    const PackedPoint point{place.take(packed.point_bytes), packed.order};
    const Eigen::Vector3d position =
        Eigen::Vector3d{point.number(xyz[0]), point.number(xyz[1]), point.number(xyz[2])} / units_per_m;
    const bool is_known = (position.norm() > 0 || !packed.zero_is_missing) && position.norm() < farthest;
    cloud.points.push_back(is_known ? position
                                    : Eigen::Vector3d::Constant(std::numeric_limits<double>::quiet_NaN()));
    if (!rgb.empty()) {
      const auto bits = point.at(rgb.front()).read<std::uint32_t>();
      cloud.colors.emplace_back(bits & 255U, bits >> 8U & 255U, bits >> 16U & 255U);
    } else if (bgr.size() >= 3) {
      cloud.colors.emplace_back(point.channel(bgr[0]), point.channel(bgr[1]), point.channel(bgr[2]));
    }
  }
  return cloud;
}

Eigen::Isometry3d sensor_pose(const Eigen::Vector3d& origin, const Eigen::Quaterniond& orientation) {
  if (!origin.allFinite() || !(std::abs(orientation.norm() - 1) < 1e-2)) {
    return Eigen::Isometry3d::Identity();
  }
  return Eigen::Translation3d(origin) * orientation.normalized();
}

}  // namespace limber::recordings
