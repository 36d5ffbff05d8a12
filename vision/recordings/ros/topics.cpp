#include "vision/recordings/ros/topics.hpp"

#include <fmt/core.h>

#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

namespace fs = std::filesystem;

bool carries_images(const Topic& topic) {
  return topic.type == "sensor_msgs/Image" || topic.type == "sensor_msgs/CompressedImage";
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  const std::vector<std::string_view> parts = split(lower, "/_0123456789");
  return std::ranges::find_first_of(parts, words) != parts.end();
}

std::size_t shared_levels(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> levels = split(a, "/");
  return std::ranges::mismatch(levels, split(b, "/")).in1 - levels.begin();
}

/// Throws if its first message cannot be read.
std::optional<ImageTopic> topic_of(Bag& bag, const std::string& name, const fs::path& path) {
  const std::optional<Message> first = bag.read(name)();
  if (!first) {
    return std::nullopt;
  }
  ImageTopic topic{name, bag.topics().at(name), *first, MessageReader(*first).header()};
  if (!topic.is_cloud()) {
    MessageReader reader(*first);
    const cv::Mat image = read_image_message(reader, topic.topic.type, path);
    topic.pixel_type = image.type();
    topic.size = image.size();
    topic.encoding = encoding_of(*first, topic.topic.type);
  }
  return topic;
}

bool can_be_depth(const ImageTopic& topic) {
  return topic.is_cloud() || topic.pixel_type == CV_16UC1 || topic.pixel_type == CV_32FC1;
}

bool can_be_color(const ImageTopic& topic) {
  return !topic.is_cloud() &&
         (CV_MAT_DEPTH(topic.pixel_type) == CV_8U || CV_MAT_DEPTH(topic.pixel_type) == CV_16U) &&
         CV_MAT_CN(topic.pixel_type) != 2;
}

bool is_infrared(const ImageTopic& topic) {
  return mentions(topic.name, {"ir", "infra", "infrared", "thermal", "confidence"});
}

/// By REP 118 depth is 16UC1, and mono16 is a grey image. Some drivers call depth so all the same.
bool is_grey_image(const ImageTopic& topic) {
  return topic.encoding == "mono16" && lower_case(topic.name).find("depth") == std::string::npos &&
         !mentions(topic.name, {"range", "distance"});
}

/// Leaves those with the highest score.
template <typename Score>
void keep_best(std::vector<ImageTopic>& topics, Score score) {
  if (!topics.empty()) {
    const auto best = score(*std::ranges::max_element(topics, {}, score));
    std::erase_if(topics, [&](const ImageTopic& topic) { return score(topic) < best; });
  }
}

/// Leaves the topics that belong to the same camera as `partner`, and of those the aligned ones.
void keep_nearest(std::vector<ImageTopic>& topics, const ImageTopic& partner) {
  keep_best(topics, [&](const ImageTopic& topic) {
    return std::min<std::size_t>(shared_levels(topic.name, partner.name), 1);
  });
  keep_best(topics, [&](const ImageTopic& topic) { return topic.header.frame == partner.header.frame; });
  keep_best(topics, [&](const ImageTopic& topic) { return shared_levels(topic.name, partner.name); });
}

std::vector<ImageTopic> named_topic(Bag& bag, const fs::path& path, const std::string& given,
                                    bool (&suits)(const ImageTopic&), std::string_view what) {
  const std::string name = bag.topics().contains(given) ? given : "/" + given;
  const auto listed = bag.topics().find(name);
  const std::optional<ImageTopic> topic =
      listed != bag.topics().end() && is_visual(listed->second) ? topic_of(bag, name, path) : std::nullopt;
  if (!topic || !suits(*topic)) {
    reject(path, fmt::format("has no {} on {}. Choose from its topics:{}", what, given, list_topics(bag)));
  }
  return {*topic};
}

/// Recorders subscribe to every transport of an image. Those of the original are copies, and those that do
/// not suit it publish rubbish.
bool is_redundant(const std::string& name, const Bag& bag) {
  const std::string original = name.substr(0, name.rfind('/'));
  const bool is_depth = mentions(original, {"depth"});
  const auto found = bag.topics().find(original);
  return (found != bag.topics().end() && carries_images(found->second) &&
          name.find("/compressed") != std::string::npos) ||
         (name.ends_with(is_depth ? "/compressed" : "/compressedDepth") &&
          bag.topics().contains(original + (is_depth ? "/compressedDepth" : "/compressed")));
}

/// Those that can be read. What is wrong with the first of the others goes into `trouble`.
std::vector<ImageTopic> all_topics(Bag& bag, const fs::path& path, std::string& trouble) {
  std::vector<ImageTopic> topics;
  for (const auto& [name, listed] : bag.topics()) {
    try {
      if (const auto topic = is_visual(listed) && !is_redundant(name, bag)
                                 ? topic_of(bag, name, path.filename())
                                 : std::nullopt) {
        topics.push_back(*topic);
      }
    } catch (const std::runtime_error& error) {
      trouble =
          trouble.empty() ? fmt::format("the topic {} cannot be read ({})", name, error.what()) : trouble;
    }
  }
  if (topics.empty() && !trouble.empty()) {
    reject(path, trouble + ". Record it raw, or as JPEG or PNG.");
  }
  return topics;
}

std::string describe_choice(std::string_view flag, const std::vector<ImageTopic>& topics) {
  std::string text;
  for (const ImageTopic& topic : topics.size() > 1 ? topics : std::vector<ImageTopic>()) {
    text += fmt::format("\n  {} {}", flag, topic.name);
  }
  return text;
}

}  // namespace

bool is_visual(const Topic& topic) {
  return carries_images(topic) || topic.type == "sensor_msgs/PointCloud2";
}

ImageTopics choose_topics(Bag& bag, const fs::path& path, const RecordingOptions& options) {
  const bool must_look = options.color_topic.empty() || (options.depth_topic.empty() && options.with_depth);
  std::string trouble;
  std::vector<ImageTopic> depths = must_look ? all_topics(bag, path, trouble) : std::vector<ImageTopic>();
  std::vector<ImageTopic> colors = depths;
  std::erase_if(depths, [](const ImageTopic& topic) {
    return !can_be_depth(topic) || is_infrared(topic) || is_grey_image(topic);
  });
  std::erase_if(colors, [&](const ImageTopic& topic) {
    const bool is_depth =
        can_be_depth(topic) && (mentions(topic.name, {"depth"}) ||
                                (options.with_depth && !is_infrared(topic) && !is_grey_image(topic)));
    return !can_be_color(topic) || is_depth || ("/" + topic.name).ends_with("/" + options.depth_topic);
  });
  keep_best(depths, [](const ImageTopic& topic) { return !topic.is_cloud(); });
  keep_best(colors,
            [](const ImageTopic& topic) { return is_infrared(topic) ? 0 : CV_MAT_CN(topic.pixel_type); });
  if (!options.color_topic.empty()) {
    colors = named_topic(bag, path, options.color_topic, can_be_color, "pictures");
  }
  if (!options.depth_topic.empty()) {
    depths = named_topic(bag, path, options.depth_topic, can_be_depth, "depth");
  }
  if (!options.with_depth && !colors.empty()) {
    depths.clear();
  }
  if (colors.size() == 1) {
    keep_nearest(depths, colors.front());
  } else if (depths.size() == 1) {
    keep_nearest(colors, depths.front());
  }
  if (colors.empty() && depths.empty()) {
    reject(path, fmt::format("has no whole picture or cloud{}. Record a topic of Image, CompressedImage "
                             "or PointCloud2 messages.{}",
                             bag.is_cut_off() ? ", and is cut off" : "", list_topics(bag)));
  }
  if (colors.size() > 1 || depths.size() > 1) {
    throw TopicsUnclear(fmt::format("{}: has several topics that would do. Choose from:{}{}", path.string(),
                                    describe_choice("--color-topic", colors),
                                    describe_choice("--depth-topic", depths)));
  }
  return {colors.empty() ? std::nullopt : std::optional(colors.front()),
          depths.empty() ? std::nullopt : std::optional(depths.front()), trouble};
}

/// RealSense's driver calls what its sensors give image_rect_raw, and describes it with K and D.
bool ImageTopic::is_rectified() const {
  return mentions(name, {"rect", "rectified"}) && name.find("rect_raw") == std::string::npos;
}

std::optional<CameraInfo> camera_info_of(Bag& bag, const ImageTopic& topic) {
  std::vector<ImageTopic> infos;
  for (const auto& [name, listed] : bag.topics()) {
    if (const auto first = listed.type == "sensor_msgs/CameraInfo" ? bag.read(name)() : std::nullopt) {
      const Header header = MessageReader(*first).header();
      const bool is_beside = shared_levels(name, topic.name) + 1 == split(name, "/").size();
      if (is_beside || header.frame == topic.header.frame) {
        infos.push_back({name, listed, *first, header});
      }
    }
  }
  keep_best(infos, [&](const ImageTopic& info) {
    const auto shared_letters = std::ranges::mismatch(info.name, topic.name).in1 - info.name.begin();
    return std::tuple(shared_levels(info.name, topic.name), info.header.frame == topic.header.frame,
                      shared_letters);
  });
  std::optional<CameraInfo> info =
      infos.empty() ? std::nullopt : read_camera_info(infos.front().first, topic.is_rectified());
  // Nodes that scale images may leave the calibration at the full size.
  if (info && !topic.is_cloud() && have_one_shape(info->calibration.size, topic.size)) {
    info->calibration = info->calibration.scaled_to(topic.size);
  }
  return info;
}

std::string list_topics(const Bag& bag) {
  constexpr std::size_t most_listed = 60;
  std::string text;
  std::size_t listed = 0;
  for (const auto& [name, topic] : bag.topics()) {
    if (listed++ < most_listed || carries_images(topic)) {
      text += fmt::format("\n  {} ({}, {})", name, topic.type, topic.count);
    }
  }
  return text + (listed > most_listed ? "\n  ..." : "");
}

}  // namespace limber::recordings::ros
