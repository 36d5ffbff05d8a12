#pragma once

#include <limber/physics/calibration.hpp>
#include <limber/trackers/segment.hpp>

#include "apps/segment/settings.hpp"
#include "apps/track/settings.hpp"
#include "io/results/summary.hpp"

namespace limber::apps {

/// The arguments with their defaults filled in, for summary.json.
[[nodiscard]] std::string settings_json(const TrackSettings& settings);

/// What summary.json holds for `limber predict` and `limber simulate`.
struct SimulationSummary {
  std::map<std::string, std::string> settings;
  std::size_t frames = 0;
  double simulated_s = 0;
  double simulate_ms = 0;          ///< Building the model and stepping it.
  std::optional<Misfit> misfit{};  ///< If the input also tells what really happened.

  [[nodiscard]] double times_real_time() const { return 1000 * simulated_s / simulate_ms; }
};

/// The same for `limber plan`.
struct PlanSummary {
  std::map<std::string, std::string> settings;
  std::size_t frames = 0;
  double duration_s = 0;
  double first_error_m = 0;
  double error_m = 0;
  std::string_view hindrance{};  ///< Empty if the goal is reached.
};

[[nodiscard]] std::string to_json(const PlanSummary& summary);

/// The same for a demonstration of control.
[[nodiscard]] std::string to_json(std::string_view demo, const std::map<std::string, double>& figures);

[[nodiscard]] std::string to_json(const SimulationSummary& summary);

[[nodiscard]] std::string to_json(const SegmentSettings& settings, const Segmentation& found,
                                  double fit_cpu_ms);

/// A few lines for the user at the end of a run.
[[nodiscard]] std::string describe(const io::RunSummary& summary, const TrackSettings& settings);

}  // namespace limber::apps
