#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <limber/error.hpp>
#include <memory>
#include <opencv2/core/utility.hpp>

#include "apps/commands/commands.hpp"
#include "apps/console.hpp"
#include "io/results/time_histogram.hpp"
#include "simulation/accuracy.hpp"

namespace limber::apps {
namespace {

struct BenchmarkSettings {
  simulation::SimulationOptions scene{};
  std::string physics{};
  bool grippers = false;
  bool json = false;
};

struct Score {
  std::string_view object;
  std::string_view physics;
  std::vector<Measure> errors_mm{};
  std::vector<Measure> median_ms{};  ///< Of each stage, and last of the whole frame.
};

/// Tracks the scene of `score.object`, and fills in the rest.
void measure(Score& score, const BenchmarkSettings& settings) {
  simulation::SimulationOptions scene = settings.scene;
  scene.object = score.object;
  simulation::SimulatedRecording recording(scene);
  ProgressBar progress(scene.frames);
  const auto next = [&] {
    std::optional<simulation::SimulatedFrame> simulated = recording.next();
    if (simulated && !settings.grippers) {
      simulated->frame.grippers.clear();
    }
    progress.advance();
    return simulated;
  };

  const simulation::SimulatedFrame first = next().value();
  simulation::Accuracy accuracy(first.truth);
  Tracker tracker(
      first.frame, first.truth.mask,
      {.object = scene.object, .physics = std::string(score.physics), .points = accuracy.queries()});
  score.median_ms = tracker.result().timings;
  score.median_ms.push_back({"total"});
  std::vector<io::TimeHistogram> times(score.median_ms.size());
  while (const auto simulated = next()) {
    const io::Stopwatch stopwatch;
    const Result& result = tracker.track(simulated->frame);
    times.back().add(stopwatch.milliseconds());
    for (std::size_t stage = 0; stage < result.timings.size(); ++stage) {
      times.at(stage).add(result.timings[stage].value);
    }
    accuracy.add(accuracy.landmarks(*simulated), result.points);
  }

  score.errors_mm = {{"mean", 1000 * accuracy.error_m()},
                     {"hidden", 1000 * accuracy.hidden_error_m()},
                     {"still", 1000 * accuracy.standing_still_m()}};
  for (std::size_t stage = 0; stage < times.size(); ++stage) {
    score.median_ms[stage].value = times[stage].quantile_ms(0.5);
  }
}

/// A blank score for each kind that offers `physics`. With none given, each kind has its default.
std::vector<Score> choose_runs(std::string_view physics) {
  std::vector<Score> scores;
  std::vector<std::string> offers;
  for (const ObjectKind& kind : object_kinds()) {
    if (!kind.needs_depth) {
      continue;
    }
    const std::vector<std::string_view>& offered = kind.models.front().physics;
    const auto choice = physics.empty() ? offered.begin() : std::ranges::find(offered, physics);
    if (choice != offered.end()) {
      scores.push_back({kind.name, *choice});
    }
    offers.push_back(fmt::format("{} for a {}", fmt::join(offered, " or "), kind.name));
  }
  if (scores.empty()) {
    throw InputError(
        fmt::format("--physics {} is not on offer. Choose {}.", physics, fmt::join(offers, "; ")));
  }
  return scores;
}

/// Formats each measure, with its name as argument 0 and its value as argument 1.
std::string list(const std::vector<Measure>& measures, std::string_view format,
                 std::string_view between = "") {
  std::vector<std::string> items(measures.size());
  std::ranges::transform(measures, items.begin(), [&](const Measure& measure) {
    return fmt::format(fmt::runtime(format), measure.name, measure.value);
  });
  return fmt::to_string(fmt::join(items, between));
}

std::string to_table(const std::vector<Score>& scores) {
  const auto row = [](std::string_view object, std::string_view physics, const Score& score,
                      std::string_view cell) {
    return fmt::format("{:8}{:13}{}  {}\n", object, physics, list(score.errors_mm, cell),
                       list(score.median_ms, cell));
  };
  std::string table = fmt::format("{:26}{:26}{}\n", "", "Error in mm", "Median time per frame in ms");
  table += row("object", "physics", scores.front(), "{0:>9}");
  for (const Score& score : scores) {
    table += row(score.object, score.physics, score, "{1:9.2f}");
  }
  return table;
}

std::string to_json(const std::vector<Score>& scores, const BenchmarkSettings& settings) {
  constexpr std::string_view member = R"("{0}": {1:.4f})";
  std::vector<std::string> results(scores.size());
  std::ranges::transform(scores, results.begin(), [&](const Score& score) {
    return fmt::format(R"(  {{"object": "{}", "physics": "{}", "error_mm": {{{}}}, "median_ms": {{{}}}}})",
                       score.object, score.physics, list(score.errors_mm, member, ", "),
                       list(score.median_ms, member, ", "));
  });
  const simulation::SimulationOptions& scene = settings.scene;
  return fmt::format(
      R"({{"version": "{}", "width": {}, "height": {}, "frames": {}, "seed": {}, "grippers": {}, "results": [)"
      "\n{}\n]}}\n",
      LIMBER_VERSION, scene.size.width, scene.size.height, scene.frames, scene.seed, settings.grippers,
      fmt::join(results, ",\n"));
}

void run_benchmark(const BenchmarkSettings& settings) {
  std::vector<Score> scores = choose_runs(settings.physics);
  cv::setNumThreads(1);
  print_note(fmt::format("Tracking {} simulated frames of each kind, at {}x{} on one thread.",
                         settings.scene.frames, settings.scene.size.width, settings.scene.size.height));
  for (Score& score : scores) {
    measure(score, settings);
  }
  std::cout << (settings.json ? to_json(scores, settings) : to_table(scores));
}

}  // namespace

void add_benchmark_command(CLI::App& program) {
  const auto settings = std::make_shared<BenchmarkSettings>();
  CLI::App& command = *program.add_subcommand("benchmark", "Measure accuracy and speed on simulated scenes");
  command.add_option("--physics", settings->physics, "The predictor; runs the kinds that have it")
      ->type_name("NAME");
  command.add_flag("--grippers", settings->grippers, "Tell the tracker where the grippers are");
  command.add_option("--seed", settings->scene.seed, "Varies the camera's place and noise (default: 1)")
      ->type_name("N");
  command.add_option("--frames", settings->scene.frames, "Fewer make the action faster (default: 120)")
      ->type_name("N")
      ->check(CLI::Range(2, 10000).description(""));
  command.add_flag("--json", settings->json, "Print JSON in place of a table");
  command.callback([settings] { run_benchmark(*settings); });
}

}  // namespace limber::apps
