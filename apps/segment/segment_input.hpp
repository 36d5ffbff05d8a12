#pragma once

#include <limber/trackers/segment.hpp>

#include "apps/segment/settings.hpp"

namespace limber::apps {

/// What `segment` needs, read from the files and flags. Throws InputError if it cannot be.
struct SegmentInput {
  explicit SegmentInput(const SegmentSettings& settings);

  SegmentOptions options;
  std::vector<cv::Mat> slices;
  SegmentStart start;
  std::vector<std::filesystem::path> paths;  ///< All that was read.
};

}  // namespace limber::apps
