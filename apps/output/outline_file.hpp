#pragma once

#include <filesystem>

#include "apps/output/text_output.hpp"
#include "apps/track/scene.hpp"

namespace limber::apps {

/// outlines.geojson: each object of each frame as one feature, on a line of its own.
class OutlineFile {
 public:
  explicit OutlineFile(const std::filesystem::path& folder);

  void add(const SceneFrame& frame);
  [[nodiscard]] TextOutput& file() { return file_; }

 private:
  TextOutput file_;
  bool has_features_ = false;
};

}  // namespace limber::apps
