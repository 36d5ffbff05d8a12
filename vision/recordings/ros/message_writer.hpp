#pragma once

#include <Eigen/Geometry>

#include "vision/recordings/binary/byte_writer.hpp"

namespace limber::recordings::ros {

/// Such as "sensor_msgs/msg/CameraInfo" for a type that is named as in ROS 1, "sensor_msgs/CameraInfo".
[[nodiscard]] std::string ros2_name(std::string_view type);

/// The fields of a type that limber writes, as ROS 2 has them since Humble, and those of every type in it.
[[nodiscard]] std::string full_definition(std::string_view type);

/// Writes the fields of a ROS 2 message in turn, as MessageReader reads them.
class MessageWriter {
 public:
  /// One that `full_definition` knows, such as "sensor_msgs/CameraInfo".
  explicit MessageWriter(std::string_view type) : type_(type) {}

  template <typename... Numbers>
  MessageWriter& write(Numbers... numbers) {
    (aligned_to(sizeof(Numbers)).write(numbers), ...);
    return *this;
  }

  /// The length of a list, before its items.
  MessageWriter& count(std::size_t length) { return write(static_cast<std::uint32_t>(length)); }

  MessageWriter& bytes(std::string_view bytes);
  MessageWriter& text(std::string_view text);
  MessageWriter& header(std::uint64_t time_ns, std::string_view frame);
  MessageWriter& vector(const Eigen::Vector3d& vector) { return write(vector.x(), vector.y(), vector.z()); }
  MessageWriter& transform(const Eigen::Isometry3d& transform);

  [[nodiscard]] std::string_view type() const { return type_; }
  [[nodiscard]] std::string payload() const;

 private:
  ByteWriter& aligned_to(std::size_t width);

  std::string type_;
  ByteWriter fields_;
};

}  // namespace limber::recordings::ros
