#pragma once

#include <vector>

#include "io/results/scene.hpp"
#include "io/results/summary.hpp"
#include "io/results/time_histogram.hpp"

namespace limber::io {

/// Gathers a RunSummary frame by frame.
class RunStatistics {
 public:
  explicit RunStatistics(const Scene& scene);

  void add(const SceneFrame& frame);
  [[nodiscard]] RunSummary summary(Outcome outcome) const;

 private:
  RunSummary summary_;
  TimeHistogram frame_times_;
  TimeHistogram latencies_;
  std::vector<TimeHistogram> stage_times_;
};

}  // namespace limber::io
