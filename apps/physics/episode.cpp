#include "apps/physics/episode.hpp"

#include <fmt/core.h>

#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/session.hpp"
#include "io/physics/tracks_file.hpp"
#include "io/results/summary.hpp"
#include "physics/stepping/motion_model.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

/// As if `limber track` had been called for this source alone.
TrackSettings for_tracking(const PhysicsSettings& settings, std::size_t source) {
  TrackSettings track = settings.track;
  const auto keep_one = [&](auto& values) {
    if (values.size() > 1) {
      values = {values[source]};
    }
  };
  static_cast<void>(options_for(track.input, source));
  SourceSettings& input = track.input;
  std::apply([&](auto&... lists) { (keep_one(lists), ...); },
             std::tie(input.sources, input.cameras, input.poses, input.color_topics, input.depth_topics,
                      input.depth_scales));
  track.mask = value_for(settings.masks, source);
  track.grippers = value_for(settings.grippers, source);
  track.physics.clear();
  track.material.clear();
  return completed(track);
}

Measurement seen_in(const Result& result) {
  Measurement measured;
  for (int vertex = 0; result.status == Status::tracked && vertex < std::ssize(result.vertex_visible);
       ++vertex) {
    if (result.vertex_visible[vertex]) {
      measured.seen.push_back(vertex);
    }
  }
  measured.positions = result.mesh.vertices(Eigen::indexing::all, measured.seen);
  return measured;
}

void track_throughout(TrackInput& input, Session& session, io::Episode& episode,
                      std::vector<recordings::Instant>& instants) {
  constexpr std::size_t most_frames = 3000;
  ProgressBar progress(input.frame_count());
  std::size_t lost = 0;
  while (const std::optional<Frame> frame = input.next()) {
    if (std::max(instants.size(), input.frame_count().value_or(0)) > most_frames) {
      recordings::reject(
          episode.source,
          fmt::format("has over {} frames, which is the limit. Choose a stretch with --start and --end.",
                      most_frames));
    }
    session.track(*frame, std::nullopt);
    const Result& result = session.latest().results.front();
    lost += result.status == Status::tracked ? 0 : 1;
    episode.experiment.measurements.push_back(seen_in(result));
    episode.experiment.measurements.back().time_s = frame->time_s - episode.start_s;
    instants.push_back(input.source().latest());
    progress.advance();
    InterruptGuard::throw_if_requested();
  }
  std::ranges::for_each(input.warnings(), print_warning);
  if (lost > 0) {
    print_warning(fmt::format("{}: the object was hidden or lost in {} frames, whose positions do not count.",
                              episode.source.string(), lost));
  }
}

/// Cuts it short, or adds frames in which nothing is seen. There the held markers of a tracks file stay put.
void keep_frames_while(const std::function<bool(const recordings::Instant&)>& is_wanted,
                       io::SourceTimes& times, io::Episode& episode) {
  std::vector<recordings::Instant>& instants = times.instants;
  const recordings::Instant last = instants.back();
  instants.erase(std::find_if_not(instants.begin() + 1, instants.end(), is_wanted), instants.end());
  for (std::size_t added = 1; instants.back().frame >= last.frame; ++added) {
    const double later_s = static_cast<double>(added) / times.fps;
    const recordings::Instant next{last.frame + added, last.time_s + later_s, last.clock_s + later_s};
    if (!is_wanted(next)) {
      break;
    }
    if (instants.size() > io::max_episode_frames) {
      recordings::reject(
          episode.source,
          fmt::format("would run for over {} frames, which is the limit. Give a shorter --duration.",
                      io::max_episode_frames));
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

/// `--grippers` and `--probe`.
struct Logs {
  std::optional<io::HandlingLog> grippers;
  std::optional<io::HandlingLog> probes;

  Logs(const PhysicsSettings& settings, std::size_t source, const io::LoggedSource& logged) {
    if (!settings.grippers.empty()) {
      grippers.emplace(value_for(settings.grippers, source), io::Logged::grippers, logged);
      std::ranges::for_each(grippers->warnings(), print_warning);
    }
    if (!settings.probes.empty()) {
      probes.emplace(value_for(settings.probes, source), io::Logged::probes, logged);
      std::ranges::for_each(probes->warnings(), print_warning);
    }
  }

  [[nodiscard]] bool go_on_to(const recordings::Instant& instant) const {
    return (grippers && grippers->goes_on_to(instant)) || (probes && probes->goes_on_to(instant));
  }
};

void add_handling(const Logs& logs, const std::vector<recordings::Instant>& instants, io::Episode& episode) {
  auto& [setup, measurements] = episode.experiment;
  for (std::size_t place = 0; place < instants.size(); ++place) {
    Handling& handling = place == 0 ? setup.handling : measurements[place - 1].handling;
    for (Gripper gripper :
         logs.grippers ? logs.grippers->grippers_at(instants[place]) : std::vector<Gripper>()) {
      gripper.id = episode.grippers.number_of(logs.grippers->names().all()[gripper.id]);
      handling.grippers.push_back(gripper);
    }
    for (const auto& [id, row] :
         logs.probes ? logs.probes->at(instants[place]) : std::map<int, io::LogRow>()) {
      handling.probes[id] = {row.position, row.radius_m};
      if (row.force && place > 0) {
        measurements[place - 1].probe_forces[id] = *row.force;
      }
    }
  }
}

io::SourceTimes read_recording(const TrackSettings& track, Looking looking, io::Episode& episode,
                               io::LoggedSource& logged) {
  if (track.input.is_camera()) {
    recordings::reject(
        episode.source,
        "is a live camera. Keep a recording with `limber track --record`, or use `limber track "
        "--calibrate`.");
  }
  cv::setNumThreads(std::min(track.threads, available_cores()));
  TrackInput input(track);
  input.mark(nullptr);
  Session session(input, track);
  if (session.latest().results.size() > 1) {
    recordings::reject(track.mask.empty() ? episode.source : track.mask,
                       "marks several objects. Mark only the one that is to be simulated.");
  }
  const Result& first = session.latest().results.front();
  episode.experiment.setup = session.tracker().setup(first.label);
  episode.experiment.setup.velocity = {};

  episode.start_s = input.first().time_s;
  episode.point_ids = session.scene().point_ids;
  for (std::size_t i = 0; i < episode.point_ids.size(); ++i) {
    episode.points.emplace_back(shapes::MaterialPoint(first.points[i].position, first.mesh));
  }
  if (episode.points.empty()) {
    episode.report_all_vertices();
  }
  logged = input.as_logged();
  io::SourceTimes times{
      {input.source().latest()}, input.fps(), input.time_source() == recordings::time_sources::assumed};
  if (looking == Looking::throughout) {
    track_throughout(input, session, episode, times.instants);
    episode.last = session.latest().results.front();
  } else {
    std::ranges::copy(input.skim(), std::back_inserter(times.instants));
  }
  return times;
}

void add_environment(const PhysicsSettings& settings, io::Episode& episode) {
  World& world = episode.experiment.setup.world;
  for (const std::string& pin : settings.pins) {
    world.pinned.emplace_back(ball_in(pin, "--pin"));
  }
  if (settings.floor_m) {
    world.obstacles = {Plane{-down_of(settings.track).value(), *settings.floor_m}};
  }
  if (world.gravity.isZero()) {
    print_warning(fmt::format("{}: gravity's direction is not known, so gravity is off. Give --down.",
                              episode.source.string()));
  }
}

}  // namespace

io::Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking) {
  io::Episode episode{settings.track.input.sources[source]};
  io::SourceTimes times;
  io::LoggedSource logged;
  if (is_tracks_file(episode.source)) {
    times = io::read_tracks_file(settings.track.object, settings.held, settings.track.input.fps, episode);
    episode.experiment.setup.world.gravity =
        physics::standard_gravity * down_of(settings.track).value_or(Eigen::Vector3d::Zero());
    logged = {times.fps,
              {episode.start_s, times.instants.back().time_s},
              episode.experiment.setup.shape.vertices.col(0)};
  } else {
    times = read_recording(for_tracking(settings, source), looking, episode, logged);
    episode.experiment.setup.handling = {};
  }
  episode.fps = times.fps;
  episode.assumed_fps = times.is_assumed ? std::optional(times.fps) : std::nullopt;
  if (times.is_assumed) {
    print_note(fmt::format("{}: {}", episode.source.string(), io::assumed_rate(times.fps)));
  }
  add_environment(settings, episode);

  const Logs logs(settings, source, logged);
  for (const std::string& id : logs.grippers ? logs.grippers->names().all() : std::vector<std::string>()) {
    episode.grippers.number_of(id);
  }
  episode.probes = logs.probes ? logs.probes->names() : io::Names();
  if (looking == Looking::at_the_start) {
    const recordings::Instant first = times.instants.front();
    const std::size_t last_frame = times.instants.back().frame;
    const double step_s = 1 / times.fps;
    const bool follows_logs = settings.track.input.end.empty() &&
                              logs.go_on_to({first.frame + 1, first.time_s + step_s, first.clock_s + step_s});
    keep_frames_while(
        [&](const recordings::Instant& instant) {
          return settings.duration_s ? instant.time_s - first.time_s < *settings.duration_s + step_s / 2
                 : follows_logs      ? logs.go_on_to(instant)
                                     : instant.frame <= last_frame;
        },
        times, episode);
  }
  add_handling(logs, times.instants, episode);
  std::ranges::transform(times.instants, std::back_inserter(episode.frames), &recordings::Instant::frame);
  return episode;
}

}  // namespace limber::apps
