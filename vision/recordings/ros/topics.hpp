#pragma once

#include <limber/error.hpp>
#include <limber/vision/recording.hpp>

#include "vision/recordings/ros/messages.hpp"

namespace limber::recordings::ros {

/// A topic of images or clouds, as its first message shows it.
struct ImageTopic {
  std::string name;
  Topic topic;
  Message first;
  Header header;
  int pixel_type = -1;  ///< OpenCV's.
  cv::Size size{};
  std::string encoding{};

  [[nodiscard]] bool is_rectified() const;
  [[nodiscard]] bool is_cloud() const { return topic.type == "sensor_msgs/PointCloud2"; }
};

struct ImageTopics {
  std::optional<ImageTopic> color;
  std::optional<ImageTopic> depth;  ///< Of images or of clouds.
  std::string trouble;              ///< Why another topic could not be looked at, if one could not.

  /// The topic in whose camera the frames are.
  [[nodiscard]] const ImageTopic& leader() const { return color ? *color : depth.value(); }
};

/// The bag is sound, but the user must choose among its topics. The message lists them.
class TopicsUnclear : public InputError {
 public:
  using InputError::InputError;
};

/// Whether it has images or clouds.
[[nodiscard]] bool is_visual(const Topic& topic);

/// The topics that the options name, or else the only ones that will do. There is at least one.
[[nodiscard]] ImageTopics choose_topics(Bag& bag, const std::filesystem::path& path,
                                        const RecordingOptions& options);

/// The calibration that is published beside a topic of images, for their size.
[[nodiscard]] std::optional<CameraInfo> camera_info_of(Bag& bag, const ImageTopic& topic);

/// One line for each topic.
[[nodiscard]] std::string list_topics(const Bag& bag);

}  // namespace limber::recordings::ros
