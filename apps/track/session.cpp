#include "apps/track/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/io/tables.hpp>

#include "apps/stopwatch.hpp"
#include "apps/summaries.hpp"
#include "physics/contact/grasps.hpp"
#include "shapes/mesh/geometry.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

/// How far a position is from the nearest object, in sizes of that object.
double sizes_away(const Eigen::Vector3d& position, const std::vector<Result>& objects) {
  double least = HUGE_VAL;
  for (const Result& object : objects) {
    const Points& vertices = object.mesh.vertices;
    least = std::min(
        least, (vertices.colwise() - position).colwise().norm().minCoeff() / shapes::diagonal_of(vertices));
  }
  return least;
}

TrackerOptions options_of(const TrackSettings& settings) {
  return {.object = settings.object,
          .model = settings.model,
          .physics = settings.physics,
          .shape = settings.shape_read,
          .down = down_of(settings),
          .length_m = length_m("--length", settings.length),
          .pixel_size_m = pixel_size_m(settings),
          .grows = settings.grows,
          .particles = settings.particles,
          .material = settings.material_read,
          .learns_material = settings.calibrate};
}

/// A tracker knows no file or flag, so this lists all that it was started with.
std::string describe_start(const TrackSettings& settings) {
  return fmt::format(
      "--object {}, {}{}{}{}", settings.object,
      settings.mask.empty() ? "the object marked" : "--mask " + settings.mask.string(),
      settings.points.empty() ? "" : ", --points " + settings.points.string(),
      settings.shape.empty() ? "" : ", --shape " + settings.shape.string(),
      settings.depth_counts_per_m ? fmt::format(" and --depth-scale {}", *settings.depth_counts_per_m) : "");
}

}  // namespace

Session::Session(const TrackInput& input, const TrackSettings& settings)
    : source_(settings.input.first()),
      scene_{.is_video = is_video(settings),
             .has_landmarks = settings.object == "landmarks",
             .date_s = input.date_s(),
             .time_source = input.time_source(),
             .fps = input.fps(),
             .world_frame = settings.input.world,
             .is_live = is_live(settings),
             .settings_json = settings_json(settings)},
      options_(options_of(settings)),
      latest_{.input = input.first(), .results = {}} {
  if (!settings.points.empty()) {
    io::PointTable table =
        io::read_points(settings.points, input.source(), input.first(), input.first_mask(), settings.object);
    scene_.point_ids = std::move(table.ids);
    options_.points = std::move(table.points);
    warnings_ = std::move(table.warnings);
  }
  const Stopwatch stopwatch;
  try {
    latest_.results = tracker_.emplace(input.first(), input.first_mask(), options_).results();
  } catch (const InputError& error) {
    recordings::reject(source_,
                       fmt::format("cannot start with {}: {}", describe_start(settings), error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
  check_positions(settings.points);
  note_grasps();
  scene_.describe(latest_.results, [&](int label) { return tracker_->down(label); });
}

void Session::track(const Frame& frame, std::optional<std::chrono::steady_clock::time_point> arrival) {
  const Stopwatch stopwatch;
  fit(frame);
  latest_.track_ms = stopwatch.milliseconds();
  if (arrival) {
    latest_.latency_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - *arrival).count();
  }
  latest_.dropped += frame.index - latest_.input.index - 1;
  latest_.input = frame;
  note_grasps();
  ++latest_.place;
}

void Session::correct(const cv::Mat& labels) {
  constexpr int fits_with_depth = 8;  // There a mask only draws the model, which comes nearer with each fit.
  latest_.input.mask = labels;
  for (int left = scene_.is_video ? 1 : fits_with_depth; left > 0; --left) {
    fit(latest_.input);
  }
}

void Session::fit(const Frame& frame) {
  try {
    latest_.results = tracker_->track(frame);
  } catch (const InputError& error) {
    recordings::reject(source_, fmt::format("frame {}: {}", frame.index, error.what()));
  }
}

/// A point near an object may be on a part that is hidden or out of view.
void Session::check_positions(const std::filesystem::path& file) {
  constexpr double most_sizes_away = 3;
  constexpr double doubtful_sizes_away = 0.25;
  for (std::size_t point = 0; point < options_.points.size(); ++point) {
    const auto* const position = std::get_if<Eigen::Vector3d>(&options_.points[point]);
    const double away = position == nullptr ? 0 : sizes_away(*position, latest_.results);
    const auto doubt = [&] {
      return fmt::format(
          "point {} is {:.2g} times the object's size away from it. Give x,y,z in metres, in the "
          "camera's frame or with a pose in the world's.",
          scene_.point_ids[point], away);
    };
    if (away > most_sizes_away) {
      recordings::reject(file, doubt());
    }
    if (away > doubtful_sizes_away && warnings_.empty()) {
      warnings_.push_back(fmt::format("{}: {}", file.string(), doubt()));
    }
  }
}

void Session::note_grasps() {
  for (const Gripper& gripper : latest_.input.grippers) {
    const auto is_within_reach = [&](const Result& result) {
      return physics::can_grasp(gripper.position, result.mesh);
    };
    bool& has_held = has_held_[gripper.id];
    has_held = has_held || std::ranges::any_of(latest_.results, is_within_reach);
  }
}

}  // namespace limber::apps
