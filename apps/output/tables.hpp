#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "apps/output/text_output.hpp"
#include "apps/track/scene.hpp"

namespace limber::apps {

/// `text` as one CSV cell that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// points.csv and frames.csv.
class Tables {
 public:
  explicit Tables(const std::filesystem::path& folder);

  void add(const std::vector<SceneObject>& objects, const SceneFrame& frame);
  void close();

 private:
  TextOutput points_;
  TextOutput frames_;
};

}  // namespace limber::apps
