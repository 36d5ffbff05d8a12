#pragma once

#include <Eigen/Geometry>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/calibration/calibration.hpp"
#include "vision/recordings/clouds/cloud.hpp"
#include "vision/recordings/ros/bag.hpp"

// All of these throw Malformed.
namespace limber::recordings::ros {

/// ROS 1 may start the name of a tf frame with one, and tf2 refuses it.
[[nodiscard]] inline std::string without_slash(std::string_view frame) {
  return std::string(frame.substr(frame.starts_with('/') ? 1 : 0));
}

struct Header {
  double time_s = 0;
  std::string frame;  ///< Without a leading slash.
};

/// The bytes that CDR leaves free at `place`, before a number of this width.
[[nodiscard]] constexpr std::size_t cdr_padding(std::size_t place, std::size_t width) {
  return (width - place % width) % width;
}

/// Reads the fields of a message in turn, as ROS 1 or ROS 2 lays them out.
class MessageReader {
 public:
  explicit MessageReader(Message message);

  template <typename Number>
  Number read() {
    if (message_.is_cdr) {
      bytes_.take(cdr_padding(size_ - bytes_.rest().size(), sizeof(Number)));
    }
    return bytes_.read<Number>();
  }

  std::string_view bytes() { return bytes_.take(read<std::uint32_t>()); }
  std::string_view text();
  std::vector<double> numbers(std::size_t count);
  Header header();
  /// Nothing if it is not finite.
  std::optional<Eigen::Isometry3d> transform();

  [[nodiscard]] std::string_view rest() const { return bytes_.rest(); }

 private:
  Message message_;
  ByteReader bytes_;
  std::size_t size_ = 0;
};

/// The pixels of a sensor_msgs/Image or CompressedImage: BGR or one channel. `bag` is named in errors.
[[nodiscard]] cv::Mat read_image_message(MessageReader& reader, std::string_view type,
                                         const std::filesystem::path& bag);

/// The same for labels, which have one channel of whole numbers.
[[nodiscard]] cv::Mat read_mask_message(MessageReader& reader, std::string_view type);

/// The pixel encoding that such a message states for the image as it was taken, such as "mono16".
[[nodiscard]] std::string encoding_of(const Message& message, std::string_view type);

struct CameraInfo {
  Calibration calibration;
  /// Of a stereo pair: from the first camera's rectified frame, which both name as theirs, to this image's.
  Eigen::Isometry3d from_pair = Eigen::Isometry3d::Identity();
};

/// A sensor_msgs/CameraInfo. Nothing if the camera was not calibrated.
[[nodiscard]] std::optional<CameraInfo> read_camera_info(const Message& message, bool is_for_rectified);

/// A sensor_msgs/PointCloud2.
[[nodiscard]] Cloud read_point_cloud(const Message& message, double units_per_m);

}  // namespace limber::recordings::ros
