#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace limber::apps {

/// The flags of `limber segment`, as they were given.
struct SegmentSettings {
  std::filesystem::path source;
  std::filesystem::path out;
  std::vector<double> box;
  std::vector<double> circle;
  std::filesystem::path mask;
  std::string model = "levelset";
  std::string force = "region";
  std::optional<double> balloon;
  std::optional<double> smoothness_px;
  std::optional<double> blur_px;
  std::string pixel_size;
  std::string slice_spacing;
  bool overwrite = false;
};

}  // namespace limber::apps
