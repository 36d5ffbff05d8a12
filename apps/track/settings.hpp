#pragma once

#include <filesystem>
#include <limber/vision/recording.hpp>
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
  int threads = available_cores();
  bool overwrite = false;
  bool video = false;
};

/// `settings` with the default model and physics filled in. Throws InputError for a value that cannot be.
[[nodiscard]] TrackSettings completed(TrackSettings settings);

}  // namespace limber::apps
