#pragma once

#include <filesystem>
#include <optional>

#include "io/overlay/overlay_video.hpp"
#include "io/report/report.hpp"
#include "io/results/lineage_files.hpp"
#include "io/results/mesh_series.hpp"
#include "io/results/outline_file.hpp"
#include "io/results/result_bag.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary.hpp"
#include "io/results/tables.hpp"

namespace limber::io {

/// Writes every file of a result of tracking. Those that grow by frames can be read after each frame, unless
/// the run is smoothed. The others are whole only at the end.
class ResultFiles {
 public:
  /// Those that are known before the first frame is tracked.
  [[nodiscard]] static Parts parts_for(const OutputPlan& plan);

  ResultFiles(ResultFolder& folder, const OutputPlan& plan, const Scene& scene, const SceneFrame& first,
              std::optional<std::size_t> frame_count);

  void add(const SceneFrame& frame);
  void finish(const RunSummary& summary);  ///< Also puts the result in place.

 private:
  [[nodiscard]] std::vector<TextOutput*> growing_files();

  ResultFolder& result_;
  std::filesystem::path folder_;  ///< Of the files that grow.
  Scene scene_;
  bool has_material_;
  std::optional<Material> material_;  ///< Of the first object, as of the latest frame.
  Tables tables_;
  std::optional<MeshSeries> meshes_;
  std::optional<OutlineFile> outlines_;

  Report report_;
  std::optional<OverlayVideo> video_;
  std::optional<ResultBag> bag_;
  std::optional<LineageFiles> lineage_;
};

}  // namespace limber::io
