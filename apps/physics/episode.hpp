#pragma once

#include <limber/physics/calibration.hpp>

#include "apps/input/point_files.hpp"
#include "apps/physics/settings.hpp"
#include "shapes/material_point.hpp"

namespace limber::apps {

inline constexpr std::size_t max_episode_frames = 100'000;

/// A source as physics sees it, and the names under which to report on it.
struct Episode {
  std::filesystem::path source;
  Experiment experiment{};
  std::vector<std::size_t> frames{};  ///< The number of the start, and then that of each measurement.
  double start_s = 0;
  double fps = 0;
  std::optional<Result> last{};  ///< Of a recording that was watched throughout.

  /// Each point to report is a vertex of the shape, or else bound to it.
  std::vector<std::string> point_ids{};
  std::vector<std::variant<int, MaterialPoint>> points{};
  Names grippers{};
  Names probes{};

  void report_all_vertices();
};

/// In lower case, and checked as far as can be without reading a source. Throws InputError.
[[nodiscard]] PhysicsSettings checked(PhysicsSettings settings);

/// The file of `--material`, or else a typical one, with the physics that was asked for.
[[nodiscard]] Material material_of(const PhysicsSettings& settings);
void warn_of_a_typical_material(const TrackSettings& track);

[[nodiscard]] bool is_tracks_file(const std::filesystem::path& source);

/// Reads x,y,z,radius, the value of `flag`. Throws InputError.
[[nodiscard]] Sphere ball_in(std::string_view text, std::string_view flag);

enum class Looking { at_the_start, throughout };

/// Reads a tracks file, or tracks a recording. Throws InputError.
[[nodiscard]] Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking);

}  // namespace limber::apps
