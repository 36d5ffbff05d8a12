#include "fuzz/fuzzing.hpp"
#include "vision/recordings/binary/depth_codecs.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/ros/messages.hpp"

/// ROS messages and depth codecs by themselves, which in a bag lie behind lengths and checksums.
void limber::fuzz::feed(std::string_view bytes) {
  for (const bool is_cdr : {false, true}) {
    const recordings::ros::Message message{.payload = bytes, .owner = {}, .is_cdr = is_cdr};
    for (const std::string_view type : {"sensor_msgs/Image", "sensor_msgs/CompressedImage"}) {
      allowing_refusal([&] {
        recordings::ros::MessageReader reader(message);
        return recordings::ros::read_image_message(reader, type, {});
      });
    }
    allowing_refusal([&] { return recordings::ros::read_camera_info(message, false); });
    allowing_refusal([&] {
      const recordings::Cloud cloud = recordings::ros::read_point_cloud(message, 1);
      return recordings::CloudCamera(cloud, {}).frame_of(cloud);
    });
  }
  allowing_refusal([&] { return recordings::decode_rvl(bytes); });
  allowing_refusal([&] { return recordings::decode_16z(bytes, {16, 12}, bytes.size() % 2 == 0); });
}
