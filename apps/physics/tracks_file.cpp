#include "apps/physics/tracks_file.hpp"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "core/numbers.hpp"
#include "physics/simplex.hpp"
#include "shapes/geometry.hpp"
#include "shapes/hull.hpp"
#include "shapes/primitives.hpp"
#include "vision/recordings/csv_reader.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

constexpr std::size_t max_markers = 3000;
constexpr double widest_m = 50;
constexpr int rope_pieces = 32;

struct Marker3d {
  std::string id;
  std::map<std::size_t, Eigen::Vector3d> path;  ///< By frame.
  std::set<std::size_t> guessed;                ///< Frames in which a tracker did not see it.

  /// It goes straight through a gap, and stays where it was last.
  [[nodiscard]] Eigen::Vector3d at(std::size_t frame) const {
    const auto next = path.upper_bound(frame);
    const auto& [before, place] = *std::prev(next);
    return next == path.end() ? place
                              : place + (next->second - place) * (frame - before) / (next->first - before);
  }
};

/// Motion capture leaves a marker that it has lost blank, or not a number.
bool is_missing(const CsvReader& table) {
  const std::string word = table.gives("x") ? lower_case(table.text("x")) : "";
  return word.empty() || word == "nan" || word == "na";
}

std::string stem_of(const std::string& id) {
  return id.substr(0, id.find_last_not_of("0123456789") + 1);
}

/// In the order of their ids if those differ only in a number, else in that of the rows.
std::vector<Marker3d> read_markers(const std::filesystem::path& file) {
  CsvReader table(file, {{"frame", "id", "x", "y", "z"}});
  Names names;
  std::vector<Marker3d> markers;
  while (table.next_row()) {
    if (is_missing(table)) {
      continue;
    }
    const std::string id = read_id(table);
    const int number = names.number_of(id);
    if (names.all().size() > max_markers) {
      table.reject_row(fmt::format(
          "the limit is {} markers. Keep fewer, each with the same id in every frame.", max_markers));
    }
    markers.resize(names.all().size(), {id, {}, {}});
    const Eigen::Vector3d position(table.number("x"), table.number("y"), table.number("z"));
    if (!markers[number].path.emplace(table.index("frame"), position).second) {
      table.reject_row("this marker has a row for this frame already. Remove one of the two.");
    }
    if (table.gives("visible") && parse_number(table.text("visible")) == 0) {
      markers[number].guessed.insert(table.index("frame"));
    }
  }
  if (markers.empty()) {
    reject(file, "lists no markers. Add a row for each in each frame.");
  }
  const auto number_of = [](const Marker3d& marker) { return parse_number(marker.id); };
  if (std::ranges::all_of(markers, [&](const Marker3d& marker) { return number_of(marker).has_value(); })) {
    std::ranges::stable_sort(markers, {}, number_of);
  } else if (std::ranges::all_of(markers, [&](const Marker3d& marker) {
               return stem_of(marker.id) == stem_of(markers.front().id);
             })) {
    std::ranges::stable_sort(markers, naturally_less, &Marker3d::id);
  }
  return markers;
}

/// `vertices` gets that of each marker.
Mesh shape_through(const Points& markers, std::string_view object, const std::filesystem::path& file,
                   std::vector<int>& vertices) {
  if (const double size_m = diagonal_of(markers); size_m > widest_m) {
    reject(file, fmt::format("the object is {:.4g} m across, and the limit is {} m. Give x,y,z in metres.",
                             size_m, widest_m));
  }
  if (object == "rope") {
    const Mesh line = rope_of(markers);
    if (line.segments.size() < 2 || std::ranges::any_of(line.segments, [&](const Segment& piece) {
          return span_of(piece, markers).norm() < 1e-6;
        })) {
      reject(file,
             "makes no rope. Give three or more markers in different places, with ids that rise along it.");
    }
    return rope_through(markers, length_of(line) / rope_pieces, vertices);
  }
  vertices.resize(markers.cols());
  std::iota(vertices.begin(), vertices.end(), 0);
  Mesh shape{markers, {}, object == "cloth" ? sheet_through(markers) : convex_hull(markers), {}};
  if (shape.triangles.empty() ||
      (object == "cloth" && node_measures(simplices_of(shape), markers.cols()).minCoeff() == 0)) {
    reject(file, object == "cloth"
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
    const auto marker = std::ranges::find(markers, lower_case(trimmed(id)),
                                          [](const Marker3d& each) { return lower_case(each.id); });
    if (marker == markers.end()) {
      reject(episode.source, fmt::format("has no marker \"{:.40}\". Give --held ids from {:.40} to {:.40}.",
                                         id, markers.front().id, markers.back().id));
    }
    if (episode.grippers.number_of(marker->id) == std::ssize(places)) {
      places.push_back(static_cast<int>(marker - markers.begin()));
    }
  }
  return places;
}

}  // namespace

void read_tracks_file(std::string_view object, const std::vector<std::string>& held, double fps,
                      Episode& episode) {
  const std::vector<Marker3d> markers = read_markers(episode.source);
  std::size_t first = markers.front().path.begin()->first;
  std::size_t last = first;
  for (const Marker3d& marker : markers) {
    first = std::min(first, marker.path.begin()->first);
    last = std::max(last, marker.path.rbegin()->first);
  }
  if (last - first > max_episode_frames) {
    reject(episode.source,
           fmt::format("runs from frame {} to {}, and the limit is {} frames. Number them one by one.", first,
                       last, max_episode_frames));
  }

  Points start(3, markers.size());
  Points speeds = Points::Zero(3, start.cols());
  for (int i = 0; i < start.cols(); ++i) {
    const Marker3d& marker = markers[i];
    if (!marker.path.contains(first)) {
      reject(episode.source,
             fmt::format(
                 "marker {:.40} is not in the first frame, which is {}. Start with a frame that has all.",
                 marker.id, first));
    }
    start.col(i) = marker.at(first);
    if (marker.path.contains(first + 1)) {
      speeds.col(i) = fps * (marker.at(first + 1) - start.col(i));
    }
    episode.point_ids.push_back(marker.id);
  }
  std::vector<int> vertices;
  Setup& setup = episode.experiment.setup;
  setup.shape = shape_through(start, object, episode.source, vertices);
  setup.velocity = first_velocity(speeds, vertices);
  episode.points.assign(vertices.begin(), vertices.end());
  episode.start_s = static_cast<double>(first) / fps;

  const std::vector<int> grippers = find_held(markers, held, episode);
  for (std::size_t frame = first; frame <= last; ++frame) {
    Measurement measured{static_cast<double>(frame - first) / fps};
    for (int id = 0; id < std::ssize(grippers); ++id) {
      measured.handling.grippers.push_back({id, markers[grippers[id]].at(frame)});
    }
    std::vector<Eigen::Vector3d> positions;
    for (int i = 0; i < start.cols(); ++i) {
      if (markers[i].path.contains(frame) && !markers[i].guessed.contains(frame) &&
          std::ranges::count(grippers, i) == 0) {
        measured.seen.push_back(vertices[i]);
        positions.push_back(markers[i].at(frame));
      }
    }
    measured.positions = to_points(positions);
    episode.frames.push_back(frame);
    if (frame == first) {
      setup.handling = measured.handling;
    } else {
      episode.experiment.measurements.push_back(std::move(measured));
    }
  }
}

}  // namespace limber::apps
