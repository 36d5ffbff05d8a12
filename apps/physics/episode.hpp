#pragma once

#include <limber/physics/calibration.hpp>

#include "apps/input/point_files.hpp"
#include "apps/physics/settings.hpp"
#include "shapes/mapping/material_point.hpp"

namespace limber::apps {

inline constexpr std::size_t max_episode_frames = 100'000;

/// A source as physics sees it, and the names under which to report on it.
struct Episode {
  std::filesystem::path source;
  Experiment experiment{};
  std::vector<std::size_t> frames{};  ///< The number of the start, and then that of each measurement.
  double start_s = 0;
  double fps = 0;
  std::optional<double> assumed_fps{};
  std::optional<Result> last{};  ///< Of a recording that was watched throughout.

  /// Each point to report is a vertex of the shape, or else bound to it.
  std::vector<std::string> point_ids{};
  std::vector<std::variant<int, shapes::MaterialPoint>> points{};
  Names grippers{};
  Names probes{};

  void report_all_vertices();
};

enum class Looking { at_the_start, throughout };

/// Reads a tracks file, or tracks a recording. Throws InputError.
[[nodiscard]] Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking);

}  // namespace limber::apps
