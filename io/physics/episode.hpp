#pragma once

#include <limber/physics/calibration.hpp>

#include "io/tables/point_files.hpp"
#include "shapes/mapping/material_point.hpp"

namespace limber::io {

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

  void report_all_vertices() {
    for (int vertex = 0; vertex < experiment.setup.shape.vertices.cols(); ++vertex) {
      point_ids.push_back(std::to_string(vertex));
      points.emplace_back(vertex);
    }
  }
};

}  // namespace limber::io
