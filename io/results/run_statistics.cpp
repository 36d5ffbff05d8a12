#include "io/results/run_statistics.hpp"

#include <fstream>
#include <string>
#include <utility>

namespace limber::io {
namespace {

/// getrusage would count the memory of whatever process launched this one.
double peak_memory_mb() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") {
      status >> kibibytes;
    }
  }
  return kibibytes * 1024 / 1e6;
}

}  // namespace

RunStatistics::RunStatistics(const Scene& scene)
    : summary_{
          .settings_json = scene.settings_json, .is_live = scene.is_live, .time_source = scene.time_source} {
  for (const auto& [label, down] : scene.down) {
    summary_.objects[label].down = down;
  }
}

void RunStatistics::add(const SceneFrame& frame) {
  ++summary_.frames;
  for (const Result& result : frame.results) {
    ObjectSummary& object = summary_.objects[result.label];
    if (object.frames_by_status.empty()) {
      object.parent = result.parent;
      object.first_frame = frame.input.index;
      object.points = result.points.size();
    }
    object.last_frame = frame.input.index;
    object.least_confidence = std::min(object.least_confidence, result.confidence);
    ++object.frames_by_status[result.status];
  }
  if (frame.place == 0) {
    summary_.start_ms = frame.track_ms;
    return;
  }
  frame_times_.add(frame.track_ms);
  if (frame.latency_ms) {
    latencies_.add(*frame.latency_ms);
  }
  summary_.frames_dropped = frame.dropped;
  if (frame.results.empty()) {
    return;
  }
  summary_.stage_ms_median = frame.results.front().timings;
  stage_times_.resize(summary_.stage_ms_median.size());
  for (std::size_t stage = 0; stage < stage_times_.size(); ++stage) {
    double all_objects_ms = 0;
    for (const Result& result : frame.results) {
      all_objects_ms += stage < result.timings.size() ? result.timings[stage].value : 0;
    }
    stage_times_[stage].add(all_objects_ms);
  }
}

RunSummary RunStatistics::summary(Outcome outcome) const {
  RunSummary summary = summary_;
  summary.outcome = std::move(outcome);
  summary.track_ms_median = frame_times_.quantile_ms(0.5);
  summary.track_ms_p99 = frame_times_.quantile_ms(0.99);
  summary.latency_ms_median = latencies_.quantile_ms(0.5);
  summary.latency_ms_p99 = latencies_.quantile_ms(0.99);
  for (std::size_t stage = 0; stage < stage_times_.size(); ++stage) {
    summary.stage_ms_median[stage].value = stage_times_[stage].quantile_ms(0.5);
  }
  summary.peak_memory_mb = peak_memory_mb();
  return summary;
}

}  // namespace limber::io
