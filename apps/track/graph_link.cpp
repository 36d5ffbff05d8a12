#include "apps/track/graph_link.hpp"

#include <fmt/core.h>

#include <limber/io/marking.hpp>

#include "apps/console.hpp"
#include "core/numbers.hpp"
#include "io/marking/marks.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/ros/messages.hpp"

namespace limber::apps {
namespace {

namespace ros = recordings::ros;

cv::Mat labels_in(const ros::Message& message, const std::string& type, const Frame& frame,
                  const TrackSettings& settings) {
  ros::MessageReader reader(message);
  if (type == "geometry_msgs/PointStamped") {
    reader.header();
  } else if (type != "geometry_msgs/Point") {
    const cv::Mat mask = ros::read_mask_message(reader, type);
    if (mask.size() != io::drawn_size(frame)) {
      throw InputError(fmt::format("it is {}. Send one of {}", recordings::size_text(mask.size()),
                                   recordings::size_text(io::drawn_size(frame))));
    }
    return frame.undistortion.of_mask(mask);
  }
  const std::vector<double> point = reader.numbers(3);
  if (point[2] != 0 || !std::isfinite(point[0] + point[1])) {
    throw InputError("it is no pixel. Send u as x and v as y, with a z of 0");
  }
  return io::mark_objects(frame, {.clicks = {{nearest_int(point[0]), nearest_int(point[1])}}},
                          {.object = settings.object, .shape = settings.shape_read});
}

}  // namespace

GraphLink::GraphLink(const TrackSettings& settings)
    : settings_(settings), node_(ros::join_graph()), messages_(settings.input.world) {}

void GraphLink::publish(const io::TrackingSession& session) {
  if (settings_.publish) {
    messages_.send(session.scene(), session.latest(),
                   [&](const std::string& topic, std::string_view type, std::uint64_t /*time_ns*/,
                       const auto& message) { node_->publish(topic, type, message); });
  }
}

cv::Mat GraphLink::take_marks(const Frame& frame) {
  inbox_.follow([](const std::string& topic, const ros::Offer&) {
    return topic == "/limber/click" || topic == "/limber/mask";
  });
  cv::Mat labels;
  for (const auto& [topic, messages] : inbox_.take(std::chrono::milliseconds(0))) {
    try {
      labels = labels_in(messages.back(), inbox_.type_of(topic), frame, settings_);
    } catch (const std::runtime_error& error) {
      print_warning(fmt::format("a message on {} was skipped: {}", topic, error.what()));
    }
  }
  return labels;
}

}  // namespace limber::apps
