#pragma once

#include <filesystem>
#include <limber/trackers/segment.hpp>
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
  SegmentOptions fit;  ///< Those that need no parsing.
  std::string pixel_size;
  std::string slice_spacing;
  std::optional<int> channel;
  bool overwrite = false;
};

/// Does all of `limber segment`. Either the whole result is written, or the folder stays as it was.
void run_segment(const SegmentSettings& settings);

}  // namespace limber::apps
