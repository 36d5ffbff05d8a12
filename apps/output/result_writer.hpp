#pragma once

#include <filesystem>
#include <optional>

#include "apps/output/overlay_video.hpp"
#include "apps/output/mesh_series.hpp"
#include "apps/output/outline_file.hpp"
#include "apps/output/result_bag.hpp"
#include "apps/output/result_folder.hpp"
#include "apps/output/summary.hpp"
#include "apps/output/tables.hpp"
#include "apps/report/report.hpp"

namespace limber::apps {

/// Writes every file of a result of tracking. Those that grow by frames can be read after each frame, unless
/// the run is smoothed. The others are whole only at the end. The settings must hold the frame rate.
class ResultWriter {
 public:
  /// Those that are known before the first frame is tracked.
  [[nodiscard]] static Parts parts_for(const TrackSettings& settings);

  ResultWriter(ResultFolder& folder, const TrackSettings& settings, const Scene& scene,
               const SceneFrame& first, std::optional<std::size_t> frame_count);

  void add(const SceneFrame& frame);
  void finish(const RunSummary& summary);

 private:
  [[nodiscard]] std::vector<TextOutput*> growing_files();

  ResultFolder& result_;
  std::filesystem::path folder_;  ///< Of the files that grow.
  Scene scene_;
  std::optional<Material> material_;  ///< Of the first object, as of the latest frame.
  Tables tables_;
  std::optional<MeshSeries> meshes_;
  std::optional<OutlineFile> outlines_;

  Report report_;
  std::optional<OverlayVideo> video_;
  std::optional<ResultBag> bag_;
};

}  // namespace limber::apps
