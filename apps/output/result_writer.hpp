#pragma once

#include <filesystem>
#include <optional>

#include "apps/output/film.hpp"
#include "apps/output/mesh_series.hpp"
#include "apps/output/outline_file.hpp"
#include "apps/output/result_bag.hpp"
#include "apps/output/summary.hpp"
#include "apps/output/tables.hpp"
#include "apps/report/report.hpp"

namespace limber::apps {

/// Writes every file of a result. Those that grow by frames go to `folder`, and can be read after each frame.
/// The others are whole only at the end, and go to `draft`. The settings must hold the frame rate.
class ResultWriter {
 public:
  ResultWriter(const std::filesystem::path& folder, const std::filesystem::path& draft,
               const TrackSettings& settings, const Scene& scene, std::optional<std::size_t> frame_count);

  void add(const SceneFrame& frame);
  void finish(const RunSummary& summary);

 private:
  [[nodiscard]] std::vector<TextOutput*> growing_files();

  std::filesystem::path folder_;
  std::filesystem::path draft_;
  Scene scene_;
  std::optional<Material> material_;  ///< Of the first object, as of the latest frame.
  Tables tables_;
  std::optional<MeshSeries> meshes_;
  std::optional<OutlineFile> outlines_;

  Report report_;
  std::optional<Film> film_;
  std::optional<ResultBag> bag_;
};

}  // namespace limber::apps
