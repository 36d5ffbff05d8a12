#pragma once

#include <functional>
#include <optional>

#include "io/overlay/background_image.hpp"
#include "io/results/scene.hpp"
#include "vision/recordings/ros/message_writer.hpp"

namespace limber::io {

/// The shapes, points, status and overlay of each frame as standard ROS 2 messages.
class ResultMessages {
 public:
  /// It need not make a message that nobody wants.
  using Sink = std::function<void(const std::string& topic, std::string_view type, std::uint64_t time_ns,
                                  const std::function<recordings::ros::MessageWriter()>& message)>;

  /// `world` is the tf frame that positions are in, if the source names it.
  explicit ResultMessages(std::string world);

  void send(const Scene& scene, const SceneFrame& frame, const Sink& sink);

 private:
  std::string world_;
  std::optional<Eigen::Isometry3d> upright_;
  PointNumbers numbers_;
  BackgroundImage background_;
};

}  // namespace limber::io
