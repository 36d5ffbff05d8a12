#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "apps/output/film.hpp"
#include "apps/output/mesh_series.hpp"
#include "apps/output/run_statistics.hpp"
#include "apps/output/tables.hpp"
#include "apps/report/report.hpp"

namespace limber::apps {

/// Writes every file of a result into an empty folder.
class ResultWriter {
 public:
  ResultWriter(const std::filesystem::path& folder, const TrackSettings& settings,
               const std::vector<SceneObject>& objects, std::optional<std::size_t> frame_count);

  void add(const SceneFrame& frame);
  RunSummary finish(Outcome outcome);

 private:
  std::filesystem::path folder_;
  std::vector<SceneObject> objects_;
  Tables tables_;
  MeshSeries meshes_;
  RunStatistics statistics_;
  Report report_;
  std::optional<Film> film_;
};

}  // namespace limber::apps
