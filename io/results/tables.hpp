#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/folders/text_output.hpp"
#include "io/results/strain_tables.hpp"

namespace limber::io {

/// `text` as one CSV cell that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// points.csv and frames.csv, and parameters.csv, crossings.csv and the tables of strain where the model has
/// such.
class Tables {
 public:
  Tables(const std::filesystem::path& folder, bool has_covariance);

  /// The tables of a run that starts so.
  [[nodiscard]] static std::vector<std::string_view> names_for(const Scene& scene, const SceneFrame& first);

  void add(const Scene& scene, const SceneFrame& frame);

  /// frames.csv comes last, so that a frame that it lists is in all the others.
  [[nodiscard]] std::vector<TextOutput*> files();

 private:
  [[nodiscard]] std::string name_of(const TrackedPoint& point, int label, const Scene& scene);
  [[nodiscard]] std::string point_rows(const Scene& scene, std::size_t frame, const Result& result);
  void add_parameters(std::size_t frame, const Result& result);

  bool has_covariance_;
  PointNumbers numbers_;
  std::filesystem::path folder_;
  TextOutput points_;
  TextOutput frames_;
  std::optional<TextOutput> parameters_;
  std::optional<TextOutput> crossings_;
  std::optional<StrainTables> strain_;
};

}  // namespace limber::io
