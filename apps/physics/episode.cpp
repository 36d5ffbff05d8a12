#include "apps/physics/episode.hpp"

#include <fmt/core.h>

#include <limber/physics/material_file.hpp>
#include <opencv2/core/utility.hpp>

#include "apps/console.hpp"
#include "apps/physics/tracks_file.hpp"
#include "apps/track/interrupt.hpp"
#include "apps/track/session.hpp"
#include "physics/dynamics.hpp"
#include "physics/properties.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

/// A flag that would be ignored is refused, since the user expects something of it.
void require_flags_to_suit(const PhysicsSettings& settings, const std::filesystem::path& source) {
  const TrackSettings& track = settings.track;
  if (!is_tracks_file(source) && !settings.held.empty()) {
    reject(source, "is a recording, and --held names points of a tracks file. Give --grippers.");
  }
  for (const auto& [flag, is_given] :
       {std::pair("--mask", !settings.masks.empty()),
        {"--box or --click", is_marked(track)},
        {"--points", !track.points.empty()},
        {"--shape", !track.shape.empty()},
        {"--length", !track.length.empty()},
        {"--camera", !track.input.cameras.empty()},
        {"--pose", !track.input.poses.empty()},
        {"--start or --end", !(track.input.start + track.input.end).empty()}}) {
    if (is_given && is_tracks_file(source)) {
      reject(source, fmt::format("is a tracks file, and {} is for recordings. Leave it out.", flag));
    }
  }
}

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

/// Adds frames in which nothing is seen.
void extend_to(Episode& episode, std::size_t last, double fps) {
  if (last > episode.frames.front() + max_episode_frames) {
    reject(episode.source,
           fmt::format("would run to frame {}, and the limit is {} frames. Give a shorter --duration.", last,
                       max_episode_frames));
  }
  while (episode.frames.back() < last) {
    episode.frames.push_back(episode.frames.back() + 1);
    episode.experiment.measurements.push_back(
        {static_cast<double>(episode.frames.back() - episode.frames.front()) / fps});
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

bool is_tracks_file(const std::filesystem::path& source) {
  const std::string ending = lower_case(source.extension().string());
  return ending == ".csv" || ending == ".tsv" || ending == ".txt";
}

Sphere ball_in(std::string_view text, std::string_view flag) {
  std::vector<double> numbers;
  for (const std::string_view part : split(text, ", ")) {
    numbers.push_back(parse_number(part).value_or(NAN));
  }
  if (numbers.size() != 4 || !(numbers[3] > 0) || !std::isfinite(numbers[0] + numbers[1] + numbers[2])) {
    throw InputError(fmt::format("{} {} is no ball. Give x,y,z,radius in metres.", flag, text));
  }
  return {{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

std::vector<std::filesystem::path> PhysicsSettings::paths() const {
  std::vector<std::filesystem::path> all = track.input.paths();
  all.insert(all.end(), {track.points, track.shape, track.material});
  for (const auto* const list : {&masks, &grippers, &probes}) {
    all.insert(all.end(), list->begin(), list->end());
  }
  std::erase(all, std::filesystem::path());
  return all;
}

void Episode::report_all_vertices() {
  for (int vertex = 0; vertex < experiment.setup.shape.vertices.cols(); ++vertex) {
    point_ids.push_back(std::to_string(vertex));
    points.emplace_back(vertex);
  }
}

PhysicsSettings checked(PhysicsSettings settings) {
  TrackSettings& track = settings.track;
  for (std::string* const name : {&track.object, &track.physics, &settings.simulator.integrator}) {
    *name = lower_case(*name);
  }
  if (track.object.empty() && track.material.empty()) {
    throw InputError("--object is missing. Choose from: rope, cloth, solid.");
  }
  if (track.object.empty()) {
    track.object = read_material(track.material).object;
  }
  static_cast<void>(dimension_of(track.object));
  require_within("--threads", track.threads, 1, 4096);
  require_within("--fps", track.input.fps.value_or(30), 1e-3, 1e6);
  require_within("--duration", settings.duration_s.value_or(1), 1e-6, 1e6);
  require_within("--mass", settings.mass_kg.value_or(1), 1e-9, 1e6);
  require_within("--floor", settings.floor_m.value_or(0), -1e6, 1e6);
  require_one_for_each("--mask", settings.masks.size(), track.input);
  require_one_for_each("--grippers", settings.grippers.size(), track.input);
  require_one_for_each("--probe", settings.probes.size(), track.input);
  if (!down_of(track) && settings.floor_m) {
    throw InputError("--floor is a height, and needs to know which way is up. Give --down too.");
  }
  for (const std::string& pin : settings.pins) {
    static_cast<void>(ball_in(pin, "--pin"));
  }
  for (const std::filesystem::path& source : track.input.sources) {
    require_flags_to_suit(settings, source);
  }
  return settings;
}

Material material_of(const PhysicsSettings& settings) {
  const TrackSettings& track = settings.track;
  Material material =
      track.material.empty() ? typical_material(track.object) : read_material(track.material, track.object);
  if (!track.physics.empty() && track.physics != "auto") {
    material.physics = track.physics;
  }
  validate(material);
  return material;
}

void warn_of_a_typical_material(const TrackSettings& track) {
  if (track.material.empty()) {
    print_warning(fmt::format(
        "there is no --material, so this is a typical {}. `limber calibrate` fits yours.", track.object));
  }
}

Episode read_episode(const PhysicsSettings& settings, std::size_t source, Looking looking) {
  Episode episode{settings.track.input.sources[source]};
  Timing timing{settings.track.input.fps.value_or(30)};
  const bool is_tracks = is_tracks_file(episode.source);
  if (is_tracks) {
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
  std::vector<Measurement>& measurements = episode.experiment.measurements;
  if (looking == Looking::at_the_start) {
    const std::size_t listed = std::max(grippers.empty() ? 0 : grippers.rbegin()->first,
                                        probes.empty() ? 0 : probes.rbegin()->first);
    const std::size_t last =
        settings.duration_s ? episode.frames.front() + std::llround(*settings.duration_s * timing.fps)
        : listed > 0 && settings.track.input.end.empty() ? listed
                                                         : std::max(timing.last_frame, episode.frames.back());
    const std::size_t given = measurements.size();
    extend_to(episode, last, timing.fps);
    for (std::size_t place = given; is_tracks && place < measurements.size(); ++place) {
      measurements[place].handling =
          given > 0 ? measurements[given - 1].handling : episode.experiment.setup.handling;
    }
    episode.frames.resize(std::max(last, episode.frames.front()) - episode.frames.front() + 1);
    measurements.resize(episode.frames.size() - 1);
  }
  for (std::size_t place = 0; place < episode.frames.size(); ++place) {
    Handling& handling = place == 0 ? episode.experiment.setup.handling : measurements[place - 1].handling;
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
  return episode;
}

}  // namespace limber::apps
