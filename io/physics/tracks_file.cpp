#include "io/physics/tracks_file.hpp"

#include <fmt/core.h>

#include <numeric>
#include <ranges>
#include <set>

#include "core/numbers.hpp"
#include "io/physics/hull.hpp"
#include "io/tables/handling_log.hpp"
#include "physics/energies/simplex.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/primitives.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr double widest_m = 50;
constexpr int rope_pieces = 32;

struct Marker3d {
  std::string id;
  LogTrack track;
};

std::string stem_of(const std::string& id) {
  return id.substr(0, id.find_last_not_of("0123456789") + 1);
}

/// In the order of their ids if those differ only in a number, else in that of the rows.
std::vector<Marker3d> markers_of(const PositionLog& log) {
  std::vector<Marker3d> markers;
  markers.reserve(log.tracks.size());
  for (std::size_t marker = 0; marker < log.tracks.size(); ++marker) {
    markers.push_back({log.names.all()[marker], log.tracks[marker]});
  }
  const auto number_of = [](const Marker3d& marker) { return recordings::parse_number(marker.id); };
  if (std::ranges::all_of(markers, [&](const Marker3d& marker) { return number_of(marker).has_value(); })) {
    std::ranges::stable_sort(markers, {}, number_of);
  } else if (std::ranges::all_of(markers, [&](const Marker3d& marker) {
               return stem_of(marker.id) == stem_of(markers.front().id);
             })) {
    std::ranges::stable_sort(markers, recordings::naturally_less, &Marker3d::id);
  }
  return markers;
}

/// The frame or the time of each step of the episode.
std::vector<double> keys_of(const PositionLog& log, const std::filesystem::path& file) {
  const auto [first, last] = log.span();
  std::set<double> keys;
  for (const LogTrack& track : log.tracks) {
    std::ranges::for_each(track, [&](const auto& row) { keys.insert(row.first); });
  }
  if ((log.is_by_time ? static_cast<double>(keys.size()) : last - first) > max_episode_frames) {
    recordings::reject(
        file,
        fmt::format(
            "runs from {} to {}, and the limit is {} frames. Number them one by one, or give a stretch.",
            first, last, max_episode_frames));
  }
  for (int step = 0; !log.is_by_time && first + step < last; ++step) {
    keys.insert(first + step);
  }
  return {keys.begin(), keys.end()};
}

/// By the rule for recordings: the rate that is given, else the file's own times, else the usual rate.
std::vector<recordings::Instant> instants_of(const PositionLog& log, const std::vector<double>& keys,
                                             std::optional<double> fps, const std::filesystem::path& file) {
  std::vector<recordings::Instant> instants;
  for (const double key : keys) {
    const std::size_t frame = log.is_by_time ? instants.size() : static_cast<std::size_t>(key);
    double time_s = static_cast<double>(frame) / fps.value_or(recordings::usual_fps);
    if (!fps && log.is_by_time) {
      time_s = key;
    } else if (!fps && log.times_s.size() > 1) {
      const auto next = std::next(log.times_s.upper_bound(key), key < log.times_s.begin()->first    ? 1
                                                                : key < log.times_s.rbegin()->first ? 0
                                                                                                    : -1);
      const auto& [before, before_s] = *std::prev(next);
      time_s = std::lerp(before_s, next->second, (key - before) / (next->first - before));
    }
    if (!instants.empty() && time_s <= instants.back().clock_s) {
      recordings::reject(
          file,
          fmt::format("its time does not rise at frame {}. Mend it, or give the rate with --fps.", frame));
    }
    instants.push_back({frame, time_s - (instants.empty() ? time_s : instants.front().clock_s), time_s});
  }
  return instants;
}

/// `vertices` gets that of each marker.
Mesh shape_through(const Points& markers, std::string_view object, const std::filesystem::path& file,
                   std::vector<int>& vertices) {
  if (const double size_m = shapes::diagonal_of(markers); size_m > widest_m) {
    recordings::reject(
        file, fmt::format("the object is {:.4g} m across, and the limit is {} m. Give x,y,z in metres.",
                          size_m, widest_m));
  }
  if (object == "rope") {
    const Mesh line = shapes::rope_of(markers);
    if (line.segments.size() < 2 || std::ranges::any_of(line.segments, [&](const Segment& piece) {
          return shapes::span_of(piece, markers).norm() < 1e-6;
        })) {
      recordings::reject(
          file,
          "makes no rope. Give three or more markers in different places, with ids that rise along it.");
    }
    return shapes::rope_through(markers, shapes::length_of(line) / rope_pieces, vertices);
  }
  vertices.resize(markers.cols());
  std::iota(vertices.begin(), vertices.end(), 0);
  Mesh shape{markers, {}, object == "cloth" ? sheet_through(markers) : convex_hull(markers), {}};
  if (shape.triangles.empty() ||
      (object == "cloth" && node_measures(physics::simplices_of(shape), markers.cols()).minCoeff() == 0)) {
    recordings::reject(file, object == "cloth"
                                 ? "makes no cloth. Give markers that are spread over it in the first frame."
                                 : "makes no solid. Give markers on all its sides.");
  }
  return shape;
}

/// Of a rope, the vertices between markers go as the markers do.
Points first_velocity(const Points& of_markers, const std::vector<int>& vertices) {
  Points velocity(3, vertices.back() + 1);
  velocity.col(0) = of_markers.col(0);
  for (int marker = 1; marker < of_markers.cols(); ++marker) {
    const int pieces = vertices[marker] - vertices[marker - 1];
    for (int piece = 1; piece <= pieces; ++piece) {
      velocity.col(vertices[marker - 1] + piece) =
          (piece * of_markers.col(marker) + (pieces - piece) * of_markers.col(marker - 1)) / pieces;
    }
  }
  return velocity;
}

/// The place among the markers of each that is held.
std::vector<int> find_held(const std::vector<Marker3d>& markers, const std::vector<std::string>& held,
                           Episode& episode) {
  std::vector<int> places;
  for (const std::string& id : held) {
    const auto marker =
        std::ranges::find(markers, recordings::lower_case(recordings::trimmed(id)),
                          [](const Marker3d& each) { return recordings::lower_case(each.id); });
    if (marker == markers.end()) {
      recordings::reject(episode.source,
                         fmt::format("has no marker \"{:.40}\". Give --held ids from {:.40} to {:.40}.", id,
                                     markers.front().id, markers.back().id));
    }
    if (episode.grippers.number_of(marker->id) == std::ssize(places)) {
      places.push_back(static_cast<int>(marker - markers.begin()));
    }
  }
  return places;
}

}  // namespace

SourceTimes read_tracks_file(std::string_view object, const std::vector<std::string>& held,
                             std::optional<double> fps, Episode& episode) {
  const PositionLog log(episode.source, Logged::markers, std::nullopt);
  std::vector<Marker3d> markers = markers_of(log);
  const std::vector<double> keys = keys_of(log, episode.source);
  SourceTimes times{instants_of(log, keys, fps, episode.source), fps.value_or(recordings::usual_fps),
                    !fps && !log.is_by_time && log.times_s.size() < 2};
  if (!fps && keys.size() > 1) {
    times.fps = static_cast<double>(keys.size() - 1) / times.instants.back().time_s;
  }
  Points start(3, markers.size());
  Points speeds = Points::Zero(3, start.cols());
  for (int i = 0; i < start.cols(); ++i) {
    const auto& [id, track] = markers[i];
    if (!track.contains(keys.front())) {
      recordings::reject(
          episode.source,
          fmt::format(
              "marker {:.40} is not in the first frame, which is {}. Start with a frame that has all.", id,
              keys.front()));
    }
    start.col(i) = track.at(keys.front()).position;
    if (keys.size() > 1 && track.contains(keys[1])) {
      speeds.col(i) = (track.at(keys[1]).position - start.col(i)) / times.instants[1].time_s;
    }
    episode.point_ids.push_back(id);
  }
  std::vector<int> vertices;
  Setup& setup = episode.experiment.setup;
  setup.shape = shape_through(start, object, episode.source, vertices);
  setup.velocity = first_velocity(speeds, vertices);
  episode.points.assign(vertices.begin(), vertices.end());
  episode.start_s = times.instants.front().clock_s;
  const std::vector<int> grippers = find_held(markers, held, episode);
  for (const int marker : grippers) {
    drop_short_guesses(markers[marker].track, longest_dropout_s * (log.is_by_time ? 1 : times.fps));
  }
  for (std::size_t step = 0; step < keys.size(); ++step) {
    Measurement measured{times.instants[step].time_s};
    for (int id = 0; id < std::ssize(grippers); ++id) {
      measured.handling.grippers.push_back({id, row_at(markers[grippers[id]].track, keys[step]).position});
    }
    std::vector<Eigen::Vector3d> positions;
    for (int i = 0; i < start.cols(); ++i) {
      const auto row = markers[i].track.find(keys[step]);
      if (row != markers[i].track.end() && row->second.is_seen && std::ranges::count(grippers, i) == 0) {
        measured.seen.push_back(vertices[i]);
        positions.push_back(row->second.position);
      }
    }
    measured.positions = shapes::to_points(positions);
    if (step == 0) {
      setup.handling = measured.handling;
    } else {
      episode.experiment.measurements.push_back(std::move(measured));
    }
  }
  return times;
}

}  // namespace limber::io
