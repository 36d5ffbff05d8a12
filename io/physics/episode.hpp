#pragma once

#include <limber/physics/calibration.hpp>

#include "io/tables/handling_log.hpp"
#include "shapes/mapping/material_point.hpp"

namespace limber::io {

inline constexpr std::size_t max_episode_frames = 100'000;

class TrackingSession;

/// When the frames of a source were taken.
struct SourceTimes {
  std::vector<recordings::Instant> instants;
  double fps = 0;
  bool is_assumed = false;
};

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

/// What is done to the object.
struct HandlingLogs {
  std::optional<HandlingLog> grippers;
  std::optional<HandlingLog> probes;

  [[nodiscard]] bool go_on_to(const recordings::Instant& instant) const {
    return (grippers && grippers->goes_on_to(instant)) || (probes && probes->goes_on_to(instant));
  }
};

/// Gives it the shape, at rest and not held, and the points of the first object in a session's first frame.
void start_episode(const TrackingSession& session, Episode& episode);

/// The vertices that are seen of an object that is tracked, and is `shape` or has grown from it.
[[nodiscard]] Measurement seen_in(const Result& result, const Mesh& shape, double time_s);

/// Lets it last for `duration_s`, else as long as the logs, else as long as its source. Throws InputError.
void set_duration(std::optional<double> duration_s, const HandlingLogs& logs, SourceTimes& times,
                  Episode& episode);

/// Gives it its frames, and the grippers and probes of each.
void add_handling(const HandlingLogs& logs, const std::vector<recordings::Instant>& instants,
                  Episode& episode);

/// One that goes on from the last frame of a recording that was watched throughout. It has no grippers yet.
[[nodiscard]] Episode continuation_of(const Episode& watched, const Setup& setup, std::size_t frames);

}  // namespace limber::io
