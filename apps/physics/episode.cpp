#include "apps/physics/episode.hpp"

#include <fmt/core.h>

#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/physics/tracks_file.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/session.hpp"
#include "physics/dynamics.hpp"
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

void track_throughout(TrackInput& input, Session& session, Episode& episode) {
  constexpr std::size_t most_frames = 3000;
  ProgressBar progress(input.frame_count());
  std::size_t lost = 0;
  while (const std::optional<Frame> frame = input.next()) {
    if (std::max(episode.frames.size(), input.frame_count().value_or(0)) > most_frames) {
      reject(episode.source,
             fmt::format("has over {} frames, which is the limit. Choose a stretch with --start and --end.",
                         most_frames));
    }
    session.track(*frame, std::nullopt);
    const Result& result = session.latest().results.front();
    lost += result.status == Status::tracked ? 0 : 1;
    episode.experiment.measurements.push_back(seen_in(result));
    episode.experiment.measurements.back().time_s = frame->time_s - episode.start_s;
    episode.frames.push_back(frame->index);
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
void end_at(std::size_t last, Episode& episode) {
  const std::size_t first = episode.frames.front();
  if (last > first + max_episode_frames) {
    reject(episode.source,
           fmt::format("would run to frame {}, and the limit is {} frames. Give a shorter --duration.", last,
                       max_episode_frames));
  }
  auto& [setup, measurements] = episode.experiment;
  const Handling held = measurements.empty() ? setup.handling : measurements.back().handling;
  while (episode.frames.back() < last) {
    episode.frames.push_back(episode.frames.back() + 1);
    measurements.push_back({static_cast<double>(episode.frames.back() - first) / episode.fps, held});
  }
  episode.frames.resize(std::max(last, first) - first + 1);
  measurements.resize(episode.frames.size() - 1);
}

void add_handling(const GripperTracks& grippers, const std::map<std::size_t, ProbeFrame>& probes,
                  Episode& episode) {
  auto& [setup, measurements] = episode.experiment;
  for (std::size_t place = 0; place < episode.frames.size(); ++place) {
    Handling& handling = place == 0 ? setup.handling : measurements[place - 1].handling;
    if (const auto listed = grippers.find(episode.frames[place]); listed != grippers.end()) {
      handling.grippers.insert(handling.grippers.end(), listed->second.begin(), listed->second.end());
    }
    if (const auto listed = probes.find(episode.frames[place]); listed != probes.end()) {
      handling.probes = listed->second.balls;
      if (place > 0) {
        measurements[place - 1].probe_forces = listed->second.forces;
      }
    }
  }
}

/// What is known of a source beyond its episode.
struct Timing {
  double fps = 0;
  std::size_t last_frame = 0;
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
};

Timing read_recording(const TrackSettings& track, Looking looking, Episode& episode) {
  if (track.input.is_camera()) {
    reject(episode.source,
           "is a live camera. Keep a recording with `limber track --record`, or use `limber track "
           "--calibrate`.");
  }
  cv::setNumThreads(std::min(track.threads, available_cores()));
  TrackInput input(track);
  input.mark(nullptr);
  Session session(input, track);
  if (session.latest().results.size() > 1) {
    reject(track.mask.empty() ? episode.source : track.mask,
           "marks several objects. Mark only the one that is to be simulated.");
  }
  const Result& first = session.latest().results.front();
  episode.experiment.setup = session.tracker().setup(first.label);
  episode.experiment.setup.velocity = {};
  episode.frames = {input.first().index};
  episode.start_s = input.first().time_s;
  episode.point_ids = session.scene().point_ids;
  for (std::size_t i = 0; i < episode.point_ids.size(); ++i) {
    episode.points.emplace_back(MaterialPoint(first.points[i].position, first.mesh));
  }
  if (episode.points.empty()) {
    episode.report_all_vertices();
  }
  Timing timing{input.fps(), input.first().index + input.frame_count().value_or(1) - 1, input.first().pose};
  if (looking == Looking::throughout) {
    track_throughout(input, session, episode);
    episode.last = session.latest().results.front();
  }
  return timing;
}

void add_surroundings(const PhysicsSettings& settings, Episode& episode) {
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

void Episode::report_all_vertices() {
  for (int vertex = 0; vertex < experiment.setup.shape.vertices.cols(); ++vertex) {
    point_ids.push_back(std::to_string(vertex));
    points.emplace_back(vertex);
  }
}

Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking) {
  Episode episode{settings.track.input.sources[source]};
  Timing timing{settings.track.input.fps.value_or(30)};
  if (is_tracks_file(episode.source)) {
    read_tracks_file(settings.track.object, settings.held, timing.fps, episode);
    episode.experiment.setup.world.gravity =
        standard_gravity * down_of(settings.track).value_or(Eigen::Vector3d::Zero());
    timing.pose.translation() = episode.experiment.setup.shape.vertices.col(0);
  } else {
    timing = read_recording(for_tracking(settings, source), looking, episode);
    episode.experiment.setup.handling = {};
  }
  episode.fps = timing.fps;
  add_surroundings(settings, episode);

  const GripperTracks grippers =
      settings.grippers.empty()
          ? GripperTracks()
          : read_grippers(value_for(settings.grippers, source), timing.pose, &episode.grippers);
  const auto probes = settings.probes.empty()
                          ? std::map<std::size_t, ProbeFrame>()
                          : read_probes(value_for(settings.probes, source), timing.pose, episode.probes);
  if (looking == Looking::at_the_start) {
    const std::size_t listed = std::max(grippers.empty() ? 0 : grippers.rbegin()->first,
                                        probes.empty() ? 0 : probes.rbegin()->first);
    const std::size_t last =
        settings.duration_s ? episode.frames.front() + std::llround(*settings.duration_s * timing.fps)
        : listed > 0 && settings.track.input.end.empty() ? listed
                                                         : std::max(timing.last_frame, episode.frames.back());
    end_at(last, episode);
  }
  add_handling(grippers, probes, episode);
  return episode;
}

}  // namespace limber::apps
