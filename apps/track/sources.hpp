#pragma once

#include <filesystem>
#include <limber/error.hpp>
#include <optional>
#include <string>
#include <vector>

#include "vision/recordings/recording_source.hpp"

namespace limber::apps {

/// The arguments that say what to read. A list holds no value, one for all sources, or one for each.
struct SourceSettings {
  std::vector<std::filesystem::path> sources;
  std::vector<std::filesystem::path> cameras{};
  std::vector<std::filesystem::path> poses{};
  std::vector<std::string> color_topics{};
  std::vector<std::string> depth_topics{};
  std::vector<double> depth_scales{};
  std::optional<double> fps{};
  std::string world{};
  std::string start{};
  std::string end{};
  std::string size{};
  std::string mask_topic{};
  std::vector<std::string> gripper_frames{};
  std::optional<int> channel{};

  [[nodiscard]] const std::filesystem::path& first() const { return sources.front(); }
  [[nodiscard]] bool is_camera() const;
  [[nodiscard]] bool is_graph() const { return first().string().starts_with("ros2:"); }

  /// The files and folders among them.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
};

/// Throws InputError unless a list has a length that suits the sources.
void require_one_for_each(std::string_view flag, std::size_t values, const SourceSettings& settings);

/// The value of a list for one source.
template <typename Value>
[[nodiscard]] Value value_for(const std::vector<Value>& values, std::size_t source) {
  return values.empty() ? Value() : values[values.size() == 1 ? 0 : source];
}

/// Throws InputError if the value of a flag is not within its range.
void require_within(std::string_view flag, double value, double least, double most);

/// The value of `--fps`: a number or a fraction. Throws InputError if it is no rate.
[[nodiscard]] double rate_of(std::string_view text);

/// Throws InputError for a value that cannot be.
RecordingOptions options_for(const SourceSettings& settings, std::size_t source);

/// Opens a recording or a camera.
[[nodiscard]] recordings::RawStream open_source(const SourceSettings& settings, std::size_t source,
                                                const RecordingOptions& options);

/// Whether the first source is a recording that can be read and has depth.
[[nodiscard]] bool has_recorded_depth(const SourceSettings& settings);

}  // namespace limber::apps
