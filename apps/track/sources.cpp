#include "apps/track/sources.hpp"

#include <fmt/core.h>

#include <cmath>

#include "apps/console.hpp"
#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

std::optional<Moment> moment_of(std::string_view flag, std::string_view text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const bool is_time = text.ends_with('s');
  const double value = recordings::parse_number(text.substr(0, text.size() - (is_time ? 1 : 0))).value_or(-1);
  if (value < 0 || value > 1e12 || (!is_time && value != std::floor(value))) {
    throw InputError(
        fmt::format("{} {} is neither a frame nor a time. Give a frame such as 120, or seconds such as 4.5s.",
                    flag, text));
  }
  return is_time ? Moment(std::chrono::duration<double>(value)) : Moment(static_cast<std::size_t>(value));
}

cv::Size size_of(const std::string& text) {
  const std::vector<std::string_view> sides = recordings::split(text, "xX,");
  const auto side = [&](int index) {
    return std::clamp(recordings::parse_number(sides[index]).value_or(0), 0.0, 1e5);
  };
  const cv::Size size = sides.size() == 2 ? cv::Size(cvRound(side(0)), cvRound(side(1))) : cv::Size();
  if (size.empty() && !text.empty()) {
    throw InputError(fmt::format("--size {} is not a size. Give one such as 1280x720.", text));
  }
  return size;
}

}  // namespace

bool SourceSettings::is_camera() const {
  return names_camera(first().string());
}

std::vector<std::filesystem::path> SourceSettings::paths() const {
  std::vector<std::filesystem::path> all = sources;
  all.insert(all.end(), cameras.begin(), cameras.end());
  all.insert(all.end(), poses.begin(), poses.end());
  return all;
}

void require_one_for_each(std::string_view flag, std::size_t values, const SourceSettings& settings) {
  if (values > 1 && values != settings.sources.size()) {
    throw InputError(
        fmt::format("{} is given {} times for {} source(s). Give it once, or once for each in their order.",
                    flag, values, settings.sources.size()));
  }
}

void require_within(std::string_view flag, double value, double least, double most) {
  if (std::isnan(value) || value < least || value > most) {
    throw InputError(
        fmt::format("{} {} is out of range. Give a number from {} to {}.", flag, value, least, most));
  }
}

double rate_of(std::string_view text) {
  const std::vector<std::string_view> parts = recordings::split(text, "/");
  const double fps = parts.size() == 2 ? recordings::parse_number(parts[0]).value_or(0) /
                                             recordings::parse_number(parts[1]).value_or(0)
                                       : recordings::parse_number(text).value_or(0);
  if (std::isnan(fps) || fps < 1 / recordings::longest_step_s || fps > 1e9) {
    throw InputError(fmt::format(
        "--fps {} is not a rate. Give frames per second, such as 25, or 1/600 for one in ten minutes.",
        text));
  }
  return fps;
}

RecordingOptions options_for(const SourceSettings& settings, std::size_t source) {
  if (settings.sources.empty()) {
    throw InputError("SOURCE is missing. Name a recording or a camera.");
  }
  if (settings.sources.size() > 1 && recordings::is_image_name(settings.first().filename())) {
    throw InputError(
        fmt::format("{} pictures are named as sources. Name their folder, or put the pattern in quotes.",
                    settings.sources.size()));
  }
  require_one_for_each("--camera", settings.cameras.size(), settings);
  require_one_for_each("--pose", settings.poses.size(), settings);
  require_one_for_each("--color-topic", settings.color_topics.size(), settings);
  require_one_for_each("--depth-topic", settings.depth_topics.size(), settings);
  require_one_for_each("--depth-scale", settings.depth_scales.size(), settings);
  if (names_camera(settings.sources[source].string()) != settings.is_camera()) {
    throw InputError("cameras and recordings are mixed. Name only the one kind or the other.");
  }
  if (!settings.size.empty() && !settings.is_camera()) {
    throw InputError("--size is for cameras, and a recording has its own. Leave it out.");
  }
  RecordingOptions options{.camera = value_for(settings.cameras, source),
                           .fps = settings.fps,
                           .color_topic = value_for(settings.color_topics, source),
                           .depth_topic = value_for(settings.depth_topics, source),
                           .pose = value_for(settings.poses, source),
                           .world = settings.world,
                           .channel = settings.channel};
  if (source == 0) {  // The others follow it by time.
    options.start = moment_of("--start", settings.start);
    options.end = moment_of("--end", settings.end);
    options.mask_topic = settings.mask_topic;
    for (const std::string& gripper : settings.gripper_frames) {
      const std::size_t colon = std::min(gripper.find(':'), gripper.size());
      options.gripper_frames.emplace_back(gripper.substr(0, colon),
                                          gripper.substr(std::min(colon + 1, gripper.size())));
    }
  }
  if (settings.is_camera() && !settings.is_graph() && !settings.gripper_frames.empty()) {
    throw InputError("--gripper-frame is for a bag or the source ros2:. Give --grippers instead.");
  }
  if (!settings.is_graph() && !settings.mask_topic.empty()) {
    throw InputError("--mask-topic is for the source ros2:. Give --masks instead.");
  }
  options.on_warning = print_warning;
  if (!settings.depth_scales.empty()) {
    options.depth_counts_per_m = value_for(settings.depth_scales, source);
  }

  require_within("--depth-scale", options.depth_counts_per_m.value_or(1), 0.001, 1e9);
  return options;
}

recordings::RawStream open_source(const SourceSettings& settings, std::size_t source,
                                  const RecordingOptions& options) {
  const std::filesystem::path& name = settings.sources[source];
  return settings.is_camera() ? recordings::open_camera_stream(name, options, size_of(settings.size))
                              : recordings::open_stream(name, options);
}

bool has_recorded_depth(const SourceSettings& settings) try {
  if (settings.sources.empty() || settings.is_camera()) {
    return false;
  }
  const RecordingOptions options = options_for(settings, 0);
  return !recordings::RecordingSource(open_source(settings, 0, options), options)
              .next()
              .value()
              .depth.empty();
} catch (const InputError&) {
  return false;  // Whoever reads it in earnest will say why.
}

}  // namespace limber::apps
