#pragma once

#include <optional>

#include "io/folders/text_output.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

/// The tables of a patch: strain.csv, and extensometers.csv and line_cuts.csv where the scene has such.
class StrainTables {
 public:
  StrainTables(const std::filesystem::path& folder, const Scene& scene, std::optional<double> pixel_size_m);

  [[nodiscard]] static std::vector<std::string_view> names_for(const Scene& scene);

  /// `name` is the point's, as a cell.
  void add_point(std::size_t frame, const std::string& name, int label, const TrackedPoint& point);
  void add_lines(const Scene& scene, const SceneFrame& frame);

  [[nodiscard]] std::vector<TextOutput*> files();

 private:
  std::optional<double> pixel_size_m_;
  TextOutput strain_;
  std::optional<TextOutput> extensometers_;
  std::optional<TextOutput> cuts_;
};

}  // namespace limber::io
