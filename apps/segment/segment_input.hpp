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
  bool is_spacing_assumed = false;
  std::vector<std::filesystem::path> paths;  ///< All that was read.
};

/// One image, or those of a stack. Throws InputError.
[[nodiscard]] std::vector<cv::Mat> read_slices(const std::filesystem::path& path,
                                               const std::filesystem::path& not_a_slice = {});

}  // namespace limber::apps
