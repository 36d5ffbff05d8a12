#pragma once

#include "apps/output/result_folder.hpp"
#include "apps/output/result_writer.hpp"
#include "apps/output/run_statistics.hpp"

namespace limber::apps {

/// What a run leaves: its summary, and with `--out` its folder.
class Outputs {
 public:
  /// Throws InputError if the folder cannot be used without loss.
  Outputs(const TrackSettings& settings, const std::vector<std::filesystem::path>& inputs);

  /// The settings must hold the frame rate by now.
  void begin(const TrackSettings& settings, const Scene& scene, const SceneFrame& first,
             std::optional<std::size_t> frame_count);
  void add(const SceneFrame& frame);

  [[nodiscard]] bool would_replace() const { return folder_ && folder_->has_earlier_result(); }

  /// Puts the result in place.
  RunSummary finish(Outcome outcome);

  /// After writing has failed: keeps the frames that are whole, and drops the rest.
  void abandon(Outcome outcome);

 private:
  std::optional<ResultFolder> folder_;
  std::optional<ResultWriter> writer_;
  std::optional<RunStatistics> statistics_;
  bool has_failed_ = false;
};

}  // namespace limber::apps
