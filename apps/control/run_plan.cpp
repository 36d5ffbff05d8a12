#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limber/shapes/mesh_io.hpp>
#include <limber/vision/mask_io.hpp>

#include "apps/console.hpp"
#include "apps/physics/episode.hpp"
#include "apps/physics/settings.hpp"
#include "apps/track/interrupt.hpp"
#include "control/task.hpp"
#include "io/physics/episode.hpp"
#include "io/physics/simulation_writer.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary_json.hpp"
#include "io/results/tables.hpp"
#include "shapes/mesh/geometry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

bool names_a_ball(const std::string& obstacle) {
  return obstacle.find_first_not_of("0123456789+-.,eE ") == std::string::npos;
}

/// What the flags and the small files ask for. It is read first, since tracking takes long.
struct Targets {
  explicit Targets(const PlanSettings& settings) : limits(settings.limits) {
    require_within("--speed", limits.speed_m_per_s, 1e-4, 10);
    require_within("--stretch", limits.stretch, 0, 10);
    require_within("--clearance", limits.clearance_m, 0, 10);
    require_within("--tolerance", settings.tolerance_m, 1e-6, 10);
    require_within("--effort", settings.effort_s.value_or(1), 0.01, 3600);
    const TrackSettings& track = settings.physics.track;
    points = io::read_point_ids(track.points);
    for (const std::string& id : settings.held) {
      if (const int point = point_named(id, "--held", track); std::ranges::count(held, point) == 0) {
        held.push_back(point);
      }
    }
    goal = io::read_goal(settings.goal, points);
    for (const std::string& reach : settings.reaches) {
      add_reach(reach, track);
    }
    for (const std::string& obstacle : settings.obstacles) {
      obstacles.push_back(names_a_ball(obstacle) ? Volume(ball_in(obstacle, "--obstacle"))
                                                 : read_mesh(obstacle));
    }
  }

  [[nodiscard]] int point_named(std::string_view id, std::string_view flag,
                                const TrackSettings& track) const {
    const std::optional<int> point = points.find(std::string(recordings::trimmed(id)));
    if (!point) {
      recordings::reject(track.points,
                         fmt::format("has no point \"{:.40}\". Give {} ids from this table.", id, flag));
    }
    return *point;
  }

  void add_reach(std::string_view text, const TrackSettings& track) {
    const std::size_t colon = text.rfind(':');
    const Sphere ball = ball_in(text.substr(colon + 1), "--reach");
    const std::size_t before = limits.reach.size();
    for (int gripper = 0; gripper < std::ssize(held); ++gripper) {
      if (colon == std::string_view::npos ||
          held[gripper] == point_named(text.substr(0, colon), "--reach", track)) {
        limits.reach.emplace(gripper, ball);
      }
    }
    if (limits.reach.size() == before) {
      throw InputError(
          fmt::format("--reach {} is for a point that is not held, or that has a reach already. Give one for "
                      "each held id.",
                      text));
    }
  }

  io::Names points;
  std::vector<int> held;  ///< The point that each gripper holds.
  std::map<int, Eigen::Vector3d> goal;
  Limits limits;
  std::vector<Volume> obstacles;
};

/// By their numbers among the targets.
std::map<int, Eigen::Vector3d> last_places(const io::Episode& watched, const Targets& targets) {
  std::map<int, Eigen::Vector3d> places;
  for (std::size_t i = 0; i < watched.point_ids.size(); ++i) {
    if (!places.emplace(targets.points.find(watched.point_ids[i]).value(), watched.last->points[i].position)
             .second) {
      throw InputError(fmt::format("two --points differ from \"{}\" only in letter case. Rename one.",
                                   watched.point_ids[i]));
    }
  }
  return places;
}

/// A point is tracked worst under a finger, and a path must not start by pressing it down.
Eigen::Vector3d above_tables(Eigen::Vector3d held, const Setup& setup) {
  const double error_m =
      shapes::diagonal_of(setup.shape.vertices) / 200;  // Of a table, and of a cloth's half thickness.
  for (const Volume& obstacle : setup.world.obstacles) {
    if (const auto* const table = std::get_if<Plane>(&obstacle)) {
      held += std::max(setup.shape.radius_m + error_m - table->height_of(held), 0.0) * table->normal;
    }
  }
  return held;
}

Task task_after(const io::Episode& watched, const Targets& targets, const PlanSettings& settings,
                const Material& material) {
  const Result& last = watched.last.value();
  if (last.status != Status::tracked) {
    recordings::reject(watched.source,
                       fmt::format("the object is {} in the last frame, so no plan can start there. Choose "
                                   "an earlier one with --end.",
                                   to_string(last.status)));
  }
  for (std::size_t i = 0; i < watched.point_ids.size(); ++i) {
    constexpr double most_doubt_share = 0.03;  // Of the object's size. A finger alone hides less.
    if (const TrackedPoint& point = last.points[i];
        !point.visible && std::ranges::count(targets.held, targets.points.find(watched.point_ids[i])) > 0 &&
        point.uncertainty >
            std::max(settings.tolerance_m, most_doubt_share * shapes::diagonal_of(last.mesh.vertices))) {
      recordings::reject(
          watched.source,
          fmt::format(
              "the held point \"{}\" is hidden in the last frame, and may be {:.0f} mm off, so no plan can "
              "start there. Give --grippers, or choose another frame with --end.",
              watched.point_ids[i], 1000 * point.uncertainty));
    }
  }
  const std::map<int, Eigen::Vector3d> places = last_places(watched, targets);
  const auto place_of = [&](int point) {
    if (!places.contains(point)) {
      recordings::reject(
          settings.physics.track.points,
          fmt::format("has no row for \"{}\" in the first frame. Add one.", targets.points.all()[point]));
    }
    return places.at(point);
  };
  const Setup& first = watched.experiment.setup;
  Task task{{last.mesh, first.world},       material,       Points(3, targets.goal.size()),
            Points(3, targets.goal.size()), targets.limits, settings.tolerance_m};
  std::ranges::copy(targets.obstacles, std::back_inserter(task.setup.world.obstacles));
  for (int gripper = 0; gripper < std::ssize(targets.held); ++gripper) {
    task.setup.handling.grippers.push_back(
        {gripper, above_tables(place_of(targets.held[gripper]), task.setup)});
  }
  for (int column = 0; const auto& [point, place] : targets.goal) {
    task.points.col(column) = place_of(point);
    task.goal.col(column++) = place;
  }
  // A rope or a cloth that forgets its shape needs only its lengths, and the tracker keeps those.
  if (material.object == "solid" || material.shape_memory > 0) {
    task.relaxed = first.shape.vertices;
  }
  return task;
}

void write_prediction(const std::filesystem::path& folder, const io::Episode& sequel, const Task& task,
                      const Plan& found, double fps, io::StaticPage& page) {
  io::SimulationWriter writer(folder, sequel, task.material);
  io::TextOutput path(folder / io::file_names::path);
  path.write("frame,id,x,y,z\n");
  physics::Engine engine = control::engine_at_start(task);
  io::Curves errors_mm;
  for (std::size_t place = 0; place < found.path.size(); ++place) {
    const double time_s = static_cast<double>(place) / fps;
    if (place > 0) {
      engine.advance(1 / fps, found.path[place]);
    }
    writer.add(place, time_s, engine);
    for (const auto& [id, position, orientation] : found.path[place].grippers) {
      path.write(fmt::format("{},{},{:.6f},{:.6f},{:.6f}\n", sequel.frames[place],
                             io::csv_cell(sequel.grippers.all()[id]), position.x(), position.y(),
                             position.z()));
    }
    errors_mm.add(time_s,
                  Eigen::VectorXd::Constant(1, 1000 * shapes::mean_distance(found.points[place], task.goal)));
    InterruptGuard::throw_if_requested();
  }
  path.close();
  writer.close(page);
  page.add_plot("Mean distance from the goal, mm", errors_mm);
}

std::string_view advice_on(Hindrance hindrance) {
  switch (hindrance) {
    case Hindrance::reach:
      return "A gripper would have to leave its --reach.";
    case Hindrance::stretch:
      return "The object would have to lengthen by more than --stretch allows.";
    case Hindrance::obstacle:
      return "The table or an obstacle is in a gripper's way.";
    case Hindrance::material:
      return "It is within reach, but the object is too little known: close the loop, or give --material.";
    default:
      return "No way was found to give it that shape: hold it elsewhere, or allow more --effort.";
  }
}

std::string outcome_of(const Plan& found, double duration_s, double first_error_m, double tolerance_m) {
  const std::string path = fmt::format(
      "takes {:.1f} s, and brings the points from {:.1f} mm to {:.1f} mm from the goal on average.",
      duration_s, 1000 * first_error_m, 1000 * found.error_m);
  return found.hindrance == Hindrance::none
             ? fmt::format("The goal can be reached. The path {}", path)
             : fmt::format("The goal cannot be {} within {:g} mm. The best path {} {}",
                           found.hindrance == Hindrance::material ? "promised" : "reached",
                           1000 * tolerance_m, path, advice_on(found.hindrance));
}

}  // namespace

void run_plan(const PlanSettings& request) {
  if (const std::filesystem::path& source = request.physics.track.input.sources.front();
      is_tracks_file(source)) {
    recordings::reject(source, "is a table, and a plan starts from a recording. Give one with depth.");
  }
  const PhysicsSettings settings = checked(request.physics);
  const TrackSettings& track = settings.track;
  const Material material = material_of(settings);
  const Targets targets(request);
  std::vector<std::filesystem::path> inputs = settings.paths();
  inputs.push_back(request.goal);
  std::ranges::remove_copy_if(request.obstacles, std::back_inserter(inputs), names_a_ball);
  io::Parts parts = io::SimulationWriter::parts(false);
  parts.insert(parts.end(), {io::file_names::path, io::file_names::masks});
  io::ResultFolder folder(track.out, parts, track.overwrite, inputs);
  warn_of_a_typical_material(track);

  const InterruptGuard interrupt_guard;
  const io::Episode watched = read_episode(settings, 0, FramesRead::all);
  Task task = task_after(watched, targets, request, material);
  Plan found;
  try {
    found = plan(task, {watched.fps, request.effort_s, std::min(track.threads, available_cores()),
                        InterruptGuard::throw_if_requested});
  } catch (const InputError& error) {
    recordings::reject(request.goal, fmt::format("{}.", error.what()));
  }

  task.material = found.material;
  const bool is_reached = found.hindrance == Hindrance::none;
  const double duration_s = static_cast<double>(found.path.size() - 1) / watched.fps;
  const double first_error_m = shapes::mean_distance(task.points, task.goal);
  const std::string outcome = outcome_of(found, duration_s, first_error_m, task.tolerance_m);
  io::Episode sequel = io::continuation_of(watched, task.setup, found.path.size());
  for (const int point : targets.held) {
    sequel.grippers.number_of(targets.points.all()[point]);
  }
  io::StaticPage page(watched.source.string());
  page.add_paragraph(outcome);
  write_prediction(folder.draft(), sequel, task, found, watched.fps, page);
  std::filesystem::create_directory(folder.draft() / io::file_names::masks);
  write_mask(
      folder.draft() / io::file_names::masks / recordings::frame_file_name(watched.frames.back(), ".png"),
      watched.last->mask.whole());
  page.write(folder.draft() / io::file_names::report);
  const io::Json summary = {{"reached", is_reached},
                            {"hindrance", is_reached ? io::Json() : io::Json(to_string(found.hindrance))},
                            {"error_m", found.error_m},
                            {"first_error_m", first_error_m},
                            {"frames", found.path.size()},
                            {"duration_s", io::to_4_places(duration_s)},
                            {"settings",
                             {{"goal", request.goal.string()},
                              {"held", fmt::format("{}", fmt::join(request.held, ","))},
                              {"material", track.material.string()},
                              {"object", material.object},
                              {"source", watched.source.string()}}}};
  folder.publish(io::summary_text(summary));
  (is_reached ? print_note : print_warning)(outcome);
  print_note(fmt::format("Open {} to see the result.", (track.out / io::file_names::report).string()));
}

}  // namespace limber::apps
