#pragma once

#include <filesystem>
#include <limber/io/network.hpp>

#include <optional>
#include <string>
#include <vector>

#include "apps/track/sources.hpp"
#include "io/results/scene.hpp"

namespace limber::apps {

/// How many cores this process may use.
[[nodiscard]] int available_cores();

/// The arguments of `limber track`, under their own names. What is empty was not given.
struct TrackSettings {
  SourceSettings input;
  std::string object;
  std::filesystem::path mask;
  std::filesystem::path out;
  std::filesystem::path points{};
  std::filesystem::path grippers{};
  std::filesystem::path masks{};
  std::filesystem::path corrections{};
  std::filesystem::path edits{};
  std::string slice_spacing{};
  std::filesystem::path shape{};
  std::string model{};
  std::string physics{};
  std::filesystem::path material{};
  bool calibrate = false;
  std::vector<std::filesystem::path> ignore{};
  std::string length{};
  std::vector<double> down{};
  std::vector<std::string> boxes{};
  std::vector<std::string> clicks{};
  std::vector<std::string> excluded{};
  bool select = false;
  std::filesystem::path network{};
  std::string pixel_size{};
  std::string gauge{};
  std::vector<std::string> extensometers{};
  std::vector<std::string> line_cuts{};
  bool grows = false;
  int particles = 0;
  bool smooth = false;
  bool periodic = false;
  int threads = available_cores();
  bool overwrite = false;
  bool video = false;
  bool mcap = false;
  bool covariance = false;
  bool show = false;
  bool stream = false;
  bool publish = false;
  bool realtime = false;
  std::filesystem::path record{};
  std::filesystem::path settings_file{};
  std::optional<double> depth_counts_per_m{};  ///< That of 16-bit depth, once the source is open.
  Shape shape_read{};                          ///< What `shape` holds, once the settings are completed.
  std::optional<Material> material_read{};     ///< Likewise.
  std::optional<io::Network> network_read{};   ///< Likewise.
};

/// `settings` with the default model and physics filled in. Throws InputError for a value that cannot be.
[[nodiscard]] TrackSettings completed(TrackSettings settings);

/// Throws InputError unless `--down` is a direction, or not given.
[[nodiscard]] std::optional<Eigen::Vector3d> down_of(const TrackSettings& settings);

/// Whether the kind of object is one that needs no depth.
[[nodiscard]] bool is_video(const TrackSettings& settings);

/// Whether it is cells.
[[nodiscard]] bool is_population(const TrackSettings& settings);

/// Whether any of the flags that mark the object is given.
[[nodiscard]] bool is_marked(const TrackSettings& settings);

[[nodiscard]] io::OutputPlan output_plan(const TrackSettings& settings);

/// Whether frames come at their own pace, and the tracker takes the newest.
[[nodiscard]] bool is_live(const TrackSettings& settings);

/// The value of a flag in metres, if it has one. Throws InputError if it is not a length.
[[nodiscard]] std::optional<double> length_m(std::string_view flag, std::string_view text);

/// The value of a flag in pixels, if it has one. Throws InputError if it is no length, or has a unit but
/// there is no `--pixel-size`.
[[nodiscard]] std::optional<double> length_px(std::string_view flag, std::string_view text,
                                              std::string_view pixel_size);

}  // namespace limber::apps
