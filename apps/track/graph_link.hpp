#pragma once

#include "apps/track/settings.hpp"
#include "io/results/result_messages.hpp"
#include "io/results/tracking_session.hpp"
#include "vision/cameras/ros2/inbox.hpp"

namespace limber::apps {

/// What a run has to do with ROS 2 besides taking frames from it: it publishes, and is told to start again.
class GraphLink {
 public:
  explicit GraphLink(const TrackSettings& settings);

  /// With `--publish`.
  void publish(const io::TrackingSession& session);

  /// The objects in this frame, if a click or a mask has come. One that cannot be used gets a warning.
  [[nodiscard]] cv::Mat take_marks(const Frame& frame);

 private:
  TrackSettings settings_;
  recordings::ros::Inbox inbox_;
  std::shared_ptr<recordings::ros::Node> node_;
  io::ResultMessages messages_;
};

}  // namespace limber::apps
