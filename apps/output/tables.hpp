#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "apps/output/text_output.hpp"
#include "apps/track/scene.hpp"

namespace limber::apps {

/// `text` as one CSV cell that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// points.csv and frames.csv.
class Tables {
 public:
  explicit Tables(const std::filesystem::path& folder);

  void add(const Scene& scene, const SceneFrame& frame);
  void close();

 private:
  [[nodiscard]] std::string point_rows(const Scene& scene, std::size_t frame, const Result& result);

  std::map<std::pair<int, int>, std::size_t> default_ids_;  ///< By label and `TrackedPoint::id`.
  TextOutput points_;
  TextOutput frames_;
};

}  // namespace limber::apps
