#include <fmt/core.h>

#include <iostream>
#include <limber/physics/material_file.hpp>

#include "apps/console.hpp"
#include "apps/physics/episode.hpp"
#include "apps/track/interrupt.hpp"
#include "io/folders/single_file.hpp"
#include "io/physics/fit_report.hpp"
#include "physics/engine.hpp"
#include "physics/properties.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

std::filesystem::path report_beside(std::filesystem::path material) {
  return material.extension() == ".html" ? material += ".html" : material.replace_extension(".html");
}

void check_outputs(const PhysicsSettings& settings) {
  const std::filesystem::path& out = settings.track.out;
  for (const std::filesystem::path& input : settings.paths()) {
    if (std::error_code ignored; std::filesystem::equivalent(input, out, ignored)) {
      recordings::reject(out, "is an input, and the result would replace it. Give --out another name.");
    }
  }
  io::check_out(out, settings.track.overwrite, [](const std::filesystem::path& file) {
    try {
      return !read_material(file).object.empty();
    } catch (const InputError&) {
      return false;
    }
  });
  io::check_out(report_beside(out), true, io::StaticPage::is_one);
}

/// Builds the model once, so that its errors can name the source. Returns its length, area or volume.
double measure_of(const io::Episode& episode, const Material& guess) {
  if (episode.experiment.measurements.size() < 3) {
    recordings::reject(episode.source, "has too few frames to learn from. Give at least four.");
  }
  constexpr double least_known_share = 0.9;  // A little shows late even of an object in full view.
  if (const auto known = static_cast<double>(episode.experiment.setup.shape.vertices.cols());
      episode.last && known < least_known_share * static_cast<double>(episode.last->mesh.vertices.cols())) {
    recordings::reject(episode.source,
                       "shows only a part of the object at first, so its weight would be wrong. Give --start "
                       "where all of it is in view, or its --length or --shape.");
  }
  try {
    return physics::Engine(episode.experiment.setup, guess).discretisation().measures.sum();
  } catch (const InputError& error) {
    recordings::reject(episode.source, fmt::format("{}.", error.what()));
  }
}

void warn_of_a_poor_fit(const MaterialFit& fit) {
  const double share = fit.if_still.force_n > 0 ? *fit.misfit.force_n / *fit.if_still.force_n
                                                : fit.misfit.position_m / fit.if_still.position_m;
  if (!(share < 0.6)) {
    print_warning(
        "the model explains little of what was seen, so do not trust this material. Check that --grippers, "
        "--held, "
        "--probe and --pin name all that touches the object, that --fps and --down are right, and that "
        "forces are those on the object.");
  }
}

}  // namespace

void run_calibrate(const PhysicsSettings& request) {
  const io::Stopwatch stopwatch;
  const PhysicsSettings settings = checked(request);
  Material guess = material_of(settings);
  for (const std::string& name : settings.fit) {
    static_cast<void>(physics::property_named(name, guess));
  }
  check_outputs(settings);
  const InterruptGuard interrupt_guard;

  std::vector<io::Episode> episodes;
  std::vector<Experiment> experiments;
  double measure = 0;
  for (std::size_t source = 0; source < settings.track.input.sources.size(); ++source) {
    experiments.push_back(episodes.emplace_back(read_episode(settings, source, FramesRead::all)).experiment);
    measure += measure_of(episodes.back(), guess) / static_cast<double>(settings.track.input.sources.size());
  }
  if (settings.mass_kg) {
    guess = physics::with_density(guess, *settings.mass_kg / measure);
  }

  io::Stopwatch since_noted;
  const auto on_trial = [&] {
    InterruptGuard::throw_if_requested();
    if (since_noted.seconds() > 10) {
      print_note(fmt::format("Fitting, for {:.0f} s so far.", stopwatch.seconds()));
      since_noted = {};
    }
  };
  const MaterialFit fit = calibrate(experiments, guess,
                                    {settings.fit, settings.mass_kg.has_value(), settings.regions,
                                     settings.track.physics == "auto", settings.track.threads, on_trial});

  const std::filesystem::path& out = settings.track.out;
  io::publish_file(report_beside(out),
                   [&](const std::filesystem::path& draft) { io::fit_page(fit, episodes).write(draft); });
  io::publish_file(
      out, [&](const std::filesystem::path& draft) { write_material(draft, fit.material, fit.estimates); });
  std::cout << io::describe(fit) << std::endl;
  warn_of_a_poor_fit(fit);
  print_note(fmt::format("Wrote {} in {:.1f} s. Open {} to see the fit.", out.string(), stopwatch.seconds(),
                         report_beside(out).string()));
}

}  // namespace limber::apps
