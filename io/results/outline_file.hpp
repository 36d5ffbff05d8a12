#pragma once

#include <filesystem>

#include "io/folders/text_output.hpp"
#include "io/results/scene.hpp"

namespace limber::io {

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

}  // namespace limber::io
