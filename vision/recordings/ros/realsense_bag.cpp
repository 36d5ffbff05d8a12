#include "vision/recordings/ros/realsense_bag.hpp"

#include <fmt/core.h>

#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

/// "/device_0/sensor_1/Color_0/image/data" is in the stream "/device_0/sensor_1/Color_0".
std::string stream_of(const ImageTopic& topic) {
  return topic.name.substr(0, topic.name.rfind("/image/"));
}

/// The first message on any topic whose name starts so.
std::optional<Message> first_under(Bag& bag, const std::string& start) {
  const auto topic = bag.topics().lower_bound(start);
  return topic != bag.topics().end() && topic->first.starts_with(start) ? bag.read(topic->first)()
                                                                        : std::nullopt;
}

/// The text "name=value;name=value,value" in which a .db3 file has its calibration.
class Settings {
 public:
  explicit Settings(const Message& message) : text_(MessageReader(message).text()) {}

  [[nodiscard]] std::string_view word(std::string_view name) const {
    for (const std::string_view part : split(text_, ";")) {
      if (trimmed(part.substr(0, part.find('='))) == name) {
        return part.substr(part.find('=') + 1);
      }
    }
    return {};
  }

  [[nodiscard]] std::vector<double> numbers(std::string_view name, std::size_t count) const {
    std::vector<double> values;
    for (const std::string_view part : split(word(name), ", []")) {
      if (const std::optional<double> value = parse_number(part)) {
        values.push_back(*value);
      }
    }
    if (values.size() != count) {
      throw Malformed(fmt::format("its calibration does not have {} number(s) for {}", count, name));
    }
    return values;
  }

  [[nodiscard]] double number(std::string_view name) const { return numbers(name, 1).front(); }

 private:
  std::string text_;
};

std::optional<Calibration> stream_calibration(Bag& bag, const ImageTopic& topic) {
  if (const auto info = first_under(bag, stream_of(topic) + "/info/camera_info")) {
    const std::optional<CameraInfo> content = read_camera_info(*info, false);
    return content ? std::optional(content->calibration) : std::nullopt;
  }
  const auto text = first_under(bag, stream_of(topic) + "/camera_info");
  if (!text) {
    return std::nullopt;
  }
  const Settings settings(*text);
  const Calibration calibration{
      {settings.number("fx"), settings.number("fy"), settings.number("ppx"), settings.number("ppy")},
      topic.size,
      Lens(printable(settings.word("model")), settings.numbers("coeffs", 5))};
  return calibration.is_usable() ? std::optional(calibration) : std::nullopt;
}

/// From the device's reference frame to a stream's.
Eigen::Isometry3d stream_transform(Bag& bag, const ImageTopic& topic) {
  const auto message = first_under(bag, stream_of(topic) + "/tf/");
  if (!message) {
    throw Malformed(fmt::format("it does not say where the camera of {} is", stream_of(topic)));
  }
  if (!message->is_cdr) {
    if (const std::optional<Eigen::Isometry3d> transform = MessageReader(*message).transform()) {
      return *transform;
    }
    throw Malformed("a transform is not finite");
  }
  const Settings settings(*message);
  return column_major_transform(settings.numbers("rotation", 9), settings.numbers("translation", 3));
}

}  // namespace

bool is_realsense_bag(const Bag& bag) {
  return bag.topics().contains("/file_version");
}

Rig realsense_rig(Bag& bag, const ImageTopics& topics) {
  if (!topics.color || !topics.depth) {
    return {stream_calibration(bag, topics.leader()), {}};
  }
  return {stream_calibration(bag, *topics.color), stream_calibration(bag, *topics.depth),
          stream_transform(bag, *topics.color) * stream_transform(bag, *topics.depth).inverse()};
}

/// Newer files have the unit with each image, and all have it among the sensor's options.
double realsense_counts_per_m(Bag& bag, const ImageTopic& depth) {
  const std::string stream = stream_of(depth);
  const std::string sensor = stream.substr(0, stream.rfind('/'));
  double unit_m = 0;
  MessageReader image(depth.first);
  if (depth.header.frame == "1" && !read_image_message(image, depth.topic.type, {}).empty() &&
      image.rest().size() >= 4) {
    unit_m = image.read<float>();
  }
  if (const auto facts = first_under(bag, stream + "/image/metadata"); facts && facts->is_cdr) {
    unit_m = parse_number(Settings(*facts).word("depth_units")).value_or(0);
  }
  for (const char* const option : {"/option/Depth_Units/value", "/option/Depth Units/value"}) {
    if (const auto value = first_under(bag, sensor + option); value && !(unit_m > 0)) {
      MessageReader reader(*value);
      unit_m = value->is_cdr ? parse_number(reader.text()).value_or(0) : reader.read<float>();
    }
  }
  return counts_per_m_of(unit_m);
}

}  // namespace limber::recordings::ros
