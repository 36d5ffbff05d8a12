#include <fmt/format.h>

#include <set>

#include "apps/console.hpp"
#include "apps/physics/episode.hpp"
#include "apps/track/interrupt.hpp"
#include "io/physics/fit_report.hpp"
#include "io/physics/scene_file.hpp"
#include "io/physics/simulation_writer.hpp"
#include "io/results/file_names.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary_json.hpp"
#include "io/tables/handling_log.hpp"
#include "physics/fitting/objective.hpp"
#include "physics/properties.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

/// What a tracks file has beyond its first two frames, and measured forces, serve only to judge the result.
bool tells_what_happened(const Experiment& experiment) {
  return std::any_of(
      experiment.measurements.begin() + 1, experiment.measurements.end(),
      [](const Measurement& measured) { return !measured.seen.empty() || !measured.probe_forces.empty(); });
}

void warn_of_idle_grippers(const io::Episode& episode, const std::set<int>& holding) {
  for (int id = 0; id < std::ssize(episode.grippers.all()); ++id) {
    if (!holding.contains(id)) {
      print_warning(io::never_took_hold(episode.grippers.all()[id]));
    }
  }
}

void warn_of_an_odd_start(const io::Episode& episode, const physics::Engine& engine) {
  const Setup& setup = episode.experiment.setup;
  const World& world = setup.world;
  if (!world.gravity.isZero() && world.obstacles.empty() && world.pinned.empty() && world.tethers.empty() &&
      episode.grippers.all().empty()) {
    print_warning("nothing holds the object or bears it, so it falls freely.");
  }
  const physics::SimulationContext& context = engine.context();
  if (std::ranges::any_of(context.sunk, [&](const Eigen::VectorXd& depths) {
        return depths.maxCoeff() >= physics::most_sunk * context.size_m;
      })) {
    print_warning(
        "the object starts deep within the table or an obstacle, and is pushed out. Check where that is.");
  }
}

void play(const io::Episode& episode, const Material& material, const SimulatorOptions& options,
          io::ResultFolder& folder, const std::filesystem::path& out,
          std::map<std::string, std::string> settings) {
  const Experiment& experiment = episode.experiment;
  if (experiment.measurements.empty()) {
    recordings::reject(episode.source,
                       "gives no time to simulate. Give a --duration, or a path in --grippers or --probe.");
  }
  const InterruptGuard interrupt_guard;
  double simulate_ms = 0;  // Building the model and stepping it.
  io::SimulationWriter writer(folder.draft(), episode, material);
  std::vector<Replayed> replay;
  std::set<int> holding;
  try {
    ProgressBar progress(experiment.measurements.size());
    io::Stopwatch stopwatch;
    physics::Engine engine(experiment.setup, material, options);
    simulate_ms = stopwatch.milliseconds();
    warn_of_an_odd_start(episode, engine);
    writer.add(0, 0, engine);
    double time_s = 0;
    for (const Measurement& measured : experiment.measurements) {
      stopwatch = {};
      engine.advance(measured.time_s - std::exchange(time_s, measured.time_s), measured.handling);
      simulate_ms += stopwatch.milliseconds();
      replay.push_back(physics::replayed(engine, measured));
      std::ranges::for_each(engine.forces().grippers, [&](const auto& grip) { holding.insert(grip.first); });
      writer.add(replay.size(), time_s, engine);
      progress.advance();
      InterruptGuard::throw_if_requested();
    }
  } catch (const InputError& error) {
    recordings::reject(
        episode.source,
        fmt::format("{}{}.",
                    replay.empty() ? "" : fmt::format("frame {}: ", episode.frames[replay.size() + 1]),
                    error.what()));
  }

  const physics::PhysicsRecipe& recipe = physics::recipe_for(material);
  settings.insert({{"source", episode.source.string()},
                   {"object", material.object},
                   {"physics", std::string(recipe.name)},
                   {"integrator", std::string(physics::integrator_for(recipe, options.integrator).name)}});
  const double simulated_s = experiment.measurements.back().time_s;
  const double times_real_time = 1000 * simulated_s / simulate_ms;
  std::optional<Misfit> misfit;
  std::string outcome = fmt::format("Simulated {:.3g} s of a {} as {}, {:.3g} times as fast as real time.",
                                    simulated_s, material.object, recipe.name, times_real_time);
  if (tells_what_happened(experiment)) {
    misfit = physics::misfit_of({experiment}, {replay});
    outcome += fmt::format(" It is off by {} from what was measured.", io::describe(*misfit));
  }
  io::StaticPage page(episode.source.string());
  page.add_paragraph(outcome);
  writer.close(page);
  io::add_comparison(page, episode, replay);
  page.write(folder.draft() / io::file_names::report);
  const io::Json summary = {
      {"frames", episode.frames.size()},
      {"simulated_s", io::to_4_places(simulated_s)},
      {"simulate_ms", io::to_4_places(simulate_ms)},
      {"times_real_time", io::to_4_places(times_real_time)},
      {"error_m", misfit && misfit->position_m > 0 ? io::Json(misfit->position_m) : io::Json()},
      {"force_error_n", io::number_or_null(misfit ? misfit->force_n : std::nullopt)},
      {"settings", settings}};
  folder.publish(io::summary_text(summary));
  warn_of_idle_grippers(episode, holding);
  print_note(fmt::format("{}\nOpen {} to see the result.", outcome, (out / io::file_names::report).string()));
}

}  // namespace

void run_predict(const PhysicsSettings& request) {
  const PhysicsSettings settings = checked(request);
  const TrackSettings& track = settings.track;
  const Material material = material_of(settings);
  static_cast<void>(physics::integrator_for(physics::recipe_for(material), settings.simulator.integrator));
  io::ResultFolder folder(track.out, io::SimulationWriter::parts(!settings.probes.empty()), track.overwrite,
                          settings.paths());
  warn_of_a_typical_material(track);
  play(read_episode(settings, 0, FramesRead::first), material, settings.simulator, folder, track.out,
       {{"material", track.material.string()}});
}

void run_simulate(const std::filesystem::path& scene, const std::filesystem::path& out, bool overwrite) {
  const io::SceneFile file = io::read_scene_file(scene);
  io::ResultFolder folder(out, io::SimulationWriter::parts(!file.episode.probes.all().empty()), overwrite,
                          file.inputs);
  play(file.episode, file.material, file.options, folder, out, {});
}

}  // namespace limber::apps
