#pragma once

#include <cstddef>
#include <filesystem>
#include <limber/trackers/tracker.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace limber::io {

/// How a run ended.
struct Outcome {
  bool is_complete = true;
  std::string stopped_by;  ///< Empty if it reached the last frame.
  std::vector<std::string> warnings;
  double wall_s = 0;
  std::map<int, HandEye> hand_eyes{};  ///< By label.
};

struct ObjectSummary {
  int parent = 0;
  std::size_t first_frame = 0;
  std::size_t last_frame = 0;
  double least_confidence = 1;
  std::size_t points = 0;
  std::optional<Eigen::Vector3d> down;
  std::map<Status, std::size_t> frames_by_status;
};

/// What summary.json holds. The times per frame leave out the first, which takes `start_ms`.
struct RunSummary {
  std::string settings_json;
  bool is_live = false;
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

[[nodiscard]] std::string to_json(const RunSummary& summary);

/// A few lines for the user at the end of a run.
[[nodiscard]] std::string describe(const RunSummary& summary, const std::string& kind, double fps);

/// What a user must know where nothing states the frames' times.
[[nodiscard]] std::string assumed_rate(double fps);

/// A summary.json that says only that the result is limber's and incomplete.
[[nodiscard]] std::string placeholder_summary();

[[nodiscard]] bool is_limber_summary(const std::filesystem::path& file);

/// The `--object` of the run that a summary is of. Throws InputError if it is not that of a run.
[[nodiscard]] std::string tracked_kind(const std::filesystem::path& file);

}  // namespace limber::io
