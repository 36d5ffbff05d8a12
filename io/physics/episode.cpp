#include "io/physics/episode.hpp"

#include <fmt/core.h>

#include "io/results/tracking_session.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

/// Cuts it short, or adds frames in which nothing is seen. There the held markers of a tracks file stay put.
void keep_frames_while(const std::function<bool(const recordings::Instant&)>& is_wanted, SourceTimes& times,
                       Episode& episode) {
  std::vector<recordings::Instant>& instants = times.instants;
  const recordings::Instant last = instants.back();
  instants.erase(std::find_if_not(instants.begin() + 1, instants.end(), is_wanted), instants.end());
  for (std::size_t added = 1; instants.back().frame >= last.frame; ++added) {
    const double later_s = static_cast<double>(added) / times.fps;
    const recordings::Instant next{last.frame + added, last.time_s + later_s, last.clock_s + later_s};
    if (!is_wanted(next)) {
      break;
    }
    if (instants.size() > max_episode_frames) {
      recordings::reject(
          episode.source,
          fmt::format("would run for over {} frames, which is the limit. Give a shorter --duration.",
                      max_episode_frames));
    }
    instants.push_back(next);
  }
  auto& [setup, measurements] = episode.experiment;
  const Handling held = measurements.empty() ? setup.handling : measurements.back().handling;
  measurements.resize(std::min(measurements.size(), instants.size() - 1));
  while (measurements.size() + 1 < instants.size()) {
    measurements.push_back({instants[measurements.size() + 1].time_s - instants.front().time_s, held});
  }
}

}  // namespace

void start_episode(const TrackingSession& session, Episode& episode) {
  const Result& first = session.latest().results.front();
  episode.experiment.setup = session.tracker().setup(first.label);
  episode.experiment.setup.velocity = {};
  episode.experiment.setup.handling = {};

  episode.start_s = session.latest().input.time_s;
  episode.point_ids = session.scene().point_ids;
  for (std::size_t i = 0; i < episode.point_ids.size(); ++i) {
    episode.points.emplace_back(shapes::MaterialPoint(first.points[i].position, first.mesh));
  }
  if (episode.points.empty()) {
    episode.report_all_vertices();
  }
}

Measurement seen_in(const Result& result, const Mesh& shape, double time_s) {
  Measurement measured{time_s};
  for (int vertex = 0; result.status == Status::tracked && vertex < shape.vertices.cols(); ++vertex) {
    if (result.vertex_visible[vertex]) {
      measured.seen.push_back(vertex);
    }
  }
  measured.positions = result.mesh.vertices(Eigen::indexing::all, measured.seen);
  return measured;
}

void set_duration(std::optional<double> duration_s, const HandlingLogs& logs, SourceTimes& times,
                  Episode& episode) {
  const recordings::Instant first = times.instants.front();
  const std::size_t last_frame = times.instants.back().frame;
  const double step_s = 1 / times.fps;
  const bool follows_logs = logs.go_on_to({first.frame + 1, first.time_s + step_s, first.clock_s + step_s});
  keep_frames_while(
      [&](const recordings::Instant& instant) {
        return duration_s     ? instant.time_s - first.time_s < *duration_s + step_s / 2
               : follows_logs ? logs.go_on_to(instant)
                              : instant.frame <= last_frame;
      },
      times, episode);
}

void add_handling(const HandlingLogs& logs, const std::vector<recordings::Instant>& instants,
                  Episode& episode) {
  for (const std::string& id : logs.grippers ? logs.grippers->names().all() : std::vector<std::string>()) {
    episode.grippers.number_of(id);
  }
  episode.probes = logs.probes ? logs.probes->names() : Names();
  auto& [setup, measurements] = episode.experiment;
  for (std::size_t place = 0; place < instants.size(); ++place) {
    Handling& handling = place == 0 ? setup.handling : measurements[place - 1].handling;
    for (Gripper gripper :
         logs.grippers ? logs.grippers->grippers_at(instants[place]) : std::vector<Gripper>()) {
      gripper.id = episode.grippers.number_of(logs.grippers->names().all()[gripper.id]);
      handling.grippers.push_back(gripper);
    }
    for (const auto& [id, row] : logs.probes ? logs.probes->at(instants[place]) : std::map<int, LogRow>()) {
      handling.probes[id] = {row.position, row.radius_m};
      if (row.force && place > 0) {
        measurements[place - 1].probe_forces[id] = *row.force;
      }
    }
  }
  std::ranges::transform(instants, std::back_inserter(episode.frames), &recordings::Instant::frame);
}

Episode continuation_of(const Episode& watched, const Setup& setup, std::size_t frames) {
  Episode sequel{watched.source, {setup, {}}};
  sequel.start_s = watched.last->time_s;
  sequel.point_ids = watched.point_ids;
  for (const TrackedPoint& point : watched.last->points) {
    sequel.points.emplace_back(shapes::MaterialPoint(point.position, setup.shape));
  }
  for (std::size_t place = 0; place < frames; ++place) {
    sequel.frames.push_back(watched.frames.back() + place);
  }
  return sequel;
}

}  // namespace limber::io
