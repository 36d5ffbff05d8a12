#pragma once

#include "io/results/result_files.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/run_statistics.hpp"

namespace limber::io {

/// What a run leaves: its summary, and its folder if it has one.
class Outputs {
 public:
  /// Throws InputError if the folder cannot be used without loss.
  Outputs(const OutputPlan& plan, const std::vector<std::filesystem::path>& inputs);

  void begin(const Scene& scene, const SceneFrame& first, std::optional<std::size_t> frame_count);
  void add(const SceneFrame& frame);

  [[nodiscard]] bool would_replace() const { return folder_ && folder_->has_earlier_result(); }

  /// Puts the result in place.
  RunSummary finish(Outcome outcome);

  /// After writing has failed: keeps the frames that are whole, and drops the rest.
  void abandon(Outcome outcome);

 private:
  OutputPlan plan_;
  std::optional<ResultFolder> folder_;
  std::optional<ResultFiles> writer_;
  std::optional<RunStatistics> statistics_;
  bool has_failed_ = false;
};

}  // namespace limber::io
