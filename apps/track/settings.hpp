#pragma once

#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <limber/vision/recording.hpp>
#include <optional>
#include <string>
#include <vector>

namespace limber::apps {

/// How many cores this process may use.
[[nodiscard]] int available_cores();

/// The arguments of `limber track`, under their own names. What is empty was not given.
struct TrackSettings {
  std::filesystem::path source;
  std::string object;
  std::filesystem::path mask;
  std::filesystem::path out;
  std::filesystem::path points{};
  std::filesystem::path grippers{};
  std::filesystem::path masks{};
  std::filesystem::path shape{};
  std::string model{};
  std::string physics{};
  RecordingOptions recording{};
  std::vector<double> down{};
  std::vector<std::string> boxes{};
  std::vector<std::string> clicks{};
  bool select = false;
  std::string pixel_size{};
  bool grows = false;
  int particles = 0;
  bool smooth = false;
  bool periodic = false;
  int threads = available_cores();
  bool overwrite = false;
  bool video = false;
  Shape shape_read{};  ///< What `shape` holds, once the settings are completed.
};

/// `settings` with the default model and physics filled in. Throws InputError for a value that cannot be.
[[nodiscard]] TrackSettings completed(TrackSettings settings);

/// Whether the kind of object is one that needs no depth.
[[nodiscard]] bool is_video(const TrackSettings& settings);

/// The value of a flag in metres, if it has one. Throws InputError if it is not a length.
[[nodiscard]] std::optional<double> length_m(std::string_view flag, std::string_view text);
[[nodiscard]] std::optional<double> pixel_size_m(const TrackSettings& settings);

}  // namespace limber::apps
