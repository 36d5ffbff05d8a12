#include "apps/physics/episode.hpp"

#include <fmt/core.h>

#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/track_input.hpp"
#include "io/physics/episode.hpp"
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

void track_throughout(TrackInput& input, io::TrackingSession& session, io::Episode& episode,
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
    episode.experiment.measurements.push_back(
        io::seen_in(result, episode.experiment.setup.shape, frame->time_s - episode.start_s));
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

std::optional<io::HandlingLog> read_log(const std::filesystem::path& file, io::Logged things,
                                        const io::LoggedSource& logged) {
  std::optional<io::HandlingLog> log;
  if (!file.empty()) {
    std::ranges::for_each(log.emplace(file, things, logged).warnings(), print_warning);
  }
  return log;
}

io::SourceTimes read_recording(const TrackSettings& track, FramesRead frames_read, io::Episode& episode,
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
  io::TrackingSession session = start_session(input, track);
  if (session.latest().results.size() > 1) {
    recordings::reject(track.mask.empty() ? episode.source : track.mask,
                       "marks several objects. Mark only the one that is to be simulated.");
  }
  io::start_episode(session, episode);
  logged = io::logged_source(input.source(), input.first());
  io::SourceTimes times{
      {input.source().latest()}, input.fps(), input.time_source() == recordings::time_sources::assumed};
  if (frames_read == FramesRead::all) {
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

io::Episode read_episode(const PhysicsSettings& settings, std::size_t source, FramesRead frames_read) {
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
    times = read_recording(for_tracking(settings, source), frames_read, episode, logged);
  }
  episode.fps = times.fps;
  episode.assumed_fps = times.is_assumed ? std::optional(times.fps) : std::nullopt;
  if (times.is_assumed) {
    print_note(fmt::format("{}: {}", episode.source.string(), io::assumed_rate(times.fps)));
  }
  add_environment(settings, episode);

  const io::HandlingLogs logs{read_log(value_for(settings.grippers, source), io::Logged::grippers, logged),
                              read_log(value_for(settings.probes, source), io::Logged::probes, logged)};
  if (frames_read == FramesRead::first) {
    io::set_duration(settings.duration_s, settings.track.input.end.empty() ? logs : io::HandlingLogs(), times,
                     episode);
  }
  io::add_handling(logs, times.instants, episode);
  return episode;
}

}  // namespace limber::apps
