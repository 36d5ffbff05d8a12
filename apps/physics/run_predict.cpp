#include <fmt/format.h>

#include "apps/console.hpp"
#include "apps/output/file_names.hpp"
#include "apps/output/mesh_series.hpp"
#include "apps/output/result_folder.hpp"
#include "apps/output/summary.hpp"
#include "apps/output/tables.hpp"
#include "apps/physics/fit_report.hpp"
#include "apps/physics/scene_file.hpp"
#include "apps/track/interrupt.hpp"
#include "physics/fitting/objective.hpp"
#include "physics/properties.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

constexpr std::size_t poses_shown = 6;

/// Writes the state of a simulation, frame by frame.
class SimulationWriter {
 public:
  SimulationWriter(const std::filesystem::path& folder, const Episode& episode, const Material& material)
      : episode_(episode),
        bound_(episode.points),
        points_(folder / file_names::points),
        frames_(folder / file_names::frames),
        reactions_(folder / file_names::reactions),
        meshes_(folder),
        stress_name_(peak_stress_name(material)) {
    points_.write("frame,id,x,y,z\n");
    frames_.write(fmt::format("frame,time,strain_peak,{}\n", stress_name_));
    reactions_.write("frame,kind,id,fx,fy,fz\n");
    if (!episode.probes.all().empty()) {
      forces_.emplace(folder / file_names::forces).write("frame,id,fx,fy,fz\n");
    }
  }

  void add(std::size_t place, double time_s, const Engine& engine) {
    const std::size_t frame = episode_.frames[place];
    add_points(frame, engine.shape());
    add_forces(frame, time_s, engine.forces());
    Result result;
    result.mesh = engine.shape();
    result.vertex_visible.assign(result.mesh.vertices.cols(), true);
    result.strain = engine.strain();
    const double strain = result.strain.strain.cwiseAbs().maxCoeff();
    const double stress = result.strain.stress.cwiseAbs().maxCoeff();
    frames_.write(fmt::format("{},{:.6f},{:.6g},{:.6g}\n", frame, episode_.start_s + time_s, strain, stress));
    meshes_.add(frame, episode_.start_s + time_s, {result});
    plots_["Peak strain"].add(time_s, Eigen::VectorXd::Constant(1, strain));
    if (place * (poses_shown - 1) >= poses_.size() * (episode_.frames.size() - 1)) {
      poses_.emplace_back(time_s, result.mesh.vertices);
    }
  }

  void close(StaticPage& page) {
    points_.close();
    frames_.close();
    reactions_.close();
    meshes_.close();
    if (forces_) {
      forces_->close();
    }
    page.add_poses(episode_.experiment.setup.shape, poses_, episode_.experiment.setup.world.gravity);
    page.add_heading("Over time");
    for (const auto& [title, curves] : plots_) {
      page.add_plot(title, curves);
    }
  }

 private:
  void add_points(std::size_t frame, const Mesh& shape) {
    std::string rows;
    for (std::size_t i = 0; i < bound_.size(); ++i) {
      auto* const point = std::get_if<MaterialPoint>(&bound_[i]);
      if (point != nullptr) {
        point->follow(shape);
      }
      const Eigen::Vector3d place =
          point != nullptr ? Eigen::Vector3d(point->anchor().of(shape.vertices) + point->offset())
                           : shape.vertices.col(std::get<int>(bound_[i]));
      fmt::format_to(std::back_inserter(rows), "{},{},{:.6f},{:.6f},{:.6f}\n", frame,
                     csv_cell(episode_.point_ids[i]), place.x(), place.y(), place.z());
    }
    points_.write(rows);
  }

  void add_forces(std::size_t frame, double time_s, const Forces& forces) {
    constexpr std::size_t most_plots = 8;
    const auto cells = [](const std::string& id, const Eigen::Vector3d& force) {
      return fmt::format("{},{:.6g},{:.6g},{:.6g}\n", csv_cell(id), force.x(), force.y(), force.z());
    };
    const auto add_reaction = [&](std::string_view kind, const std::string& id,
                                  const Eigen::Vector3d& force) {
      reactions_.write(fmt::format("{},{},{}", frame, kind, cells(id, force)));
      if (const std::string title = fmt::format("Force of {} {}, N", kind, id);
          plots_.size() < most_plots || plots_.contains(title)) {
        plots_[title].add(time_s, force);
      }
    };
    for (const auto& [id, force] : forces.probes) {
      forces_->write(fmt::format("{},{}", frame, cells(episode_.probes.all()[id], force)));
    }
    for (const auto& [id, force] : forces.grippers) {
      add_reaction("gripper", episode_.grippers.all()[id], force);
    }
    for (std::size_t id = 0; id < forces.obstacles.size(); ++id) {
      add_reaction("obstacle", std::to_string(id), forces.obstacles[id]);
    }
    if (const World& world = episode_.experiment.setup.world;
        !world.pinned.empty() || !world.tethers.empty()) {
      add_reaction("pins", "all", forces.pinned);
    }
  }

  const Episode& episode_;
  std::vector<std::variant<int, MaterialPoint>> bound_;
  TextOutput points_;
  TextOutput frames_;
  TextOutput reactions_;
  std::optional<TextOutput> forces_;
  MeshSeries meshes_;
  std::string_view stress_name_;
  std::map<std::string, Curves> plots_;
  std::vector<std::pair<double, Points>> poses_;
};

/// What a tracks file has beyond its first two frames, and measured forces, serve only to judge the result.
bool tells_what_happened(const Experiment& experiment) {
  return std::any_of(
      experiment.measurements.begin() + 1, experiment.measurements.end(),
      [](const Measurement& measured) { return !measured.seen.empty() || !measured.probe_forces.empty(); });
}

void warn_of_idle_grippers(const Episode& episode, const std::set<int>& holding) {
  for (int id = 0; id < std::ssize(episode.grippers.all()); ++id) {
    if (!holding.contains(id)) {
      print_warning(fmt::format("gripper {} never took hold. It must come within 4 cm of the object.",
                                episode.grippers.all()[id]));
    }
  }
}

void warn_of_an_odd_start(const Episode& episode, const Engine& engine) {
  const Setup& setup = episode.experiment.setup;
  const World& world = setup.world;
  if (!world.gravity.isZero() && world.obstacles.empty() && world.pinned.empty() && world.tethers.empty() &&
      episode.grippers.all().empty()) {
    print_warning("nothing holds the object or bears it, so it falls freely.");
  }
  const Situation& situation = engine.situation();
  if (std::ranges::any_of(situation.sunk, [&](const Eigen::VectorXd& depths) {
        return depths.maxCoeff() >= most_sunk * situation.size_m;
      })) {
    print_warning(
        "the object starts deep within the table or an obstacle, and is pushed out. Check where that is.");
  }
}

void play(const Episode& episode, const Material& material, const SimulatorOptions& options,
          ResultFolder& folder, const std::filesystem::path& out,
          std::map<std::string, std::string> settings) {
  const Experiment& experiment = episode.experiment;
  if (experiment.measurements.empty()) {
    reject(episode.source,
           "gives no time to simulate. Give a --duration, or a path in --grippers or --probe.");
  }
  const InterruptGuard interrupt_guard;
  SimulationSummary summary{std::move(settings), episode.frames.size(),
                            experiment.measurements.back().time_s};
  SimulationWriter writer(folder.draft(), episode, material);
  std::vector<Replayed> replay;
  std::set<int> holding;
  try {
    ProgressBar progress(experiment.measurements.size());
    Stopwatch stopwatch;
    Engine engine(experiment.setup, material, options);
    summary.simulate_ms = stopwatch.milliseconds();
    warn_of_an_odd_start(episode, engine);
    writer.add(0, 0, engine);
    double time_s = 0;
    for (const Measurement& measured : experiment.measurements) {
      stopwatch = {};
      engine.advance(measured.time_s - std::exchange(time_s, measured.time_s), measured.handling);
      summary.simulate_ms += stopwatch.milliseconds();
      replay.push_back(replayed(engine, measured));
      std::ranges::for_each(engine.forces().grippers, [&](const auto& grip) { holding.insert(grip.first); });
      writer.add(replay.size(), time_s, engine);
      progress.advance();
      InterruptGuard::throw_if_requested();
    }
  } catch (const InputError& error) {
    reject(episode.source,
           fmt::format("{}{}.",
                       replay.empty() ? "" : fmt::format("frame {}: ", episode.frames[replay.size() + 1]),
                       error.what()));
  }

  const PhysicsRecipe& recipe = recipe_for(material);
  summary.settings.insert({{"source", episode.source.string()},
                           {"object", material.object},
                           {"physics", std::string(recipe.name)},
                           {"integrator", std::string(integrator_for(recipe, options.integrator).name)}});
  std::string outcome =
      fmt::format("Simulated {:.3g} s of a {} as {}, {:.3g} times as fast as real time.", summary.simulated_s,
                  material.object, recipe.name, summary.times_real_time());
  if (tells_what_happened(experiment)) {
    summary.misfit = misfit_of({experiment}, {replay});
    outcome += fmt::format(" It is off by {} from what was measured.", describe(*summary.misfit));
  }
  StaticPage page(episode.source.string());
  page.add_paragraph(outcome);
  writer.close(page);
  add_comparison(page, episode, replay);
  page.write(folder.draft() / file_names::report);
  write_bytes(folder.draft() / file_names::summary, to_json(summary));
  folder.publish();
  warn_of_idle_grippers(episode, holding);
  print_note(fmt::format("{}\nOpen {} to see the result.", outcome, (out / file_names::report).string()));
}

}  // namespace

void run_predict(const PhysicsSettings& request) {
  const PhysicsSettings settings = checked(request);
  const TrackSettings& track = settings.track;
  const Material material = material_of(settings);
  static_cast<void>(integrator_for(recipe_for(material), settings.simulator.integrator));
  ResultFolder folder(track.out, track.overwrite, settings.paths());
  if (track.material.empty()) {
    print_warning(fmt::format(
        "there is no --material, so this is a typical {}. `limber calibrate` fits yours.", track.object));
  }
  play(read_episode(settings, 0, Looking::at_the_start), material, settings.simulator, folder, track.out,
       {{"material", track.material.string()}});
}

void run_simulate(const std::filesystem::path& scene, const std::filesystem::path& out, bool overwrite) {
  const SceneFile file = read_scene_file(scene);
  ResultFolder folder(out, overwrite, file.inputs);
  play(file.episode, file.material, file.options, folder, out, {});
}

}  // namespace limber::apps
