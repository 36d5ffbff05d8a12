#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/physics/calibration.hpp>
#include <limber/trackers/segment.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/segment/settings.hpp"
#include "apps/track/settings.hpp"

namespace limber::apps {

/// How a run ended.
struct Outcome {
  bool is_complete = true;
  std::string stopped_by;  ///< Empty if it reached the last frame.
  std::vector<std::string> warnings;
  double wall_s = 0;
};

struct ObjectSummary {
  int parent = 0;
  std::size_t first_frame = 0;
  std::size_t points = 0;
  std::optional<Eigen::Vector3d> down;
  std::map<Status, std::size_t> frames_by_status;
};

/// What summary.json holds. The times per frame leave out the first, which takes `start_ms`.
struct RunSummary {
  TrackSettings settings;
  std::map<int, ObjectSummary> objects{};  ///< By label.
  Outcome outcome{};
  std::string_view time_source{};
  std::size_t frames = 0;
  double start_ms = 0;
  double track_ms_median = 0;
  double track_ms_p99 = 0;
  std::size_t frames_dropped = 0;  // These three are for live runs.
  double latency_ms_median = 0;
  double latency_ms_p99 = 0;
  std::vector<Measure> stage_ms_median{};
  double peak_memory_mb = 0;
};

/// The same for `limber predict` and `limber simulate`.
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

[[nodiscard]] std::string to_json(const RunSummary& summary);
[[nodiscard]] std::string to_json(const SimulationSummary& summary);

[[nodiscard]] std::string to_json(const SegmentSettings& settings, const Segmentation& found,
                                  double fit_cpu_ms);

/// A few lines for the user at the end of a run.
[[nodiscard]] std::string describe(const RunSummary& summary);

/// A summary.json that says only that the result is limber's and incomplete.
[[nodiscard]] std::string placeholder_summary();

[[nodiscard]] bool is_limber_summary(const std::filesystem::path& file);

/// The `--object` of the run that a summary is of. Throws InputError if it is not that of a run.
[[nodiscard]] std::string tracked_kind(const std::filesystem::path& file);

}  // namespace limber::apps
