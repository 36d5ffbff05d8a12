#pragma once

#include <vector>

#include "apps/output/summary.hpp"
#include "apps/output/time_histogram.hpp"
#include "apps/track/scene.hpp"

namespace limber::apps {

/// Gathers a RunSummary frame by frame.
class RunStatistics {
 public:
  RunStatistics(const TrackSettings& settings, const Scene& scene);

  void add(const SceneFrame& frame);
  [[nodiscard]] RunSummary summary(Outcome outcome) const;

 private:
  RunSummary summary_;
  TimeHistogram frame_times_;
  TimeHistogram latencies_;
  std::vector<TimeHistogram> stage_times_;
};

}  // namespace limber::apps
