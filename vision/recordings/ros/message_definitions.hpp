#pragma once

#include <string>
#include <string_view>

// Types are named as in ROS 1, such as "sensor_msgs/CameraInfo".
namespace limber::recordings::ros {

/// Such as "sensor_msgs/msg/CameraInfo".
[[nodiscard]] std::string ros2_name(std::string_view type);

/// The fields of a type that limber writes, as ROS 2 has them since Humble, and those of every type in it.
[[nodiscard]] std::string full_definition(std::string_view type);

}  // namespace limber::recordings::ros
