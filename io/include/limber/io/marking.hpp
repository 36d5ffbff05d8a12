#pragma once

#include <limber/trackers/tracker.hpp>

namespace limber::io {

/// In pixels of the first frame's image as it is stored.
struct Marks {
  std::vector<cv::Rect> boxes{};
  std::vector<cv::Point> clicks{};
};

/// A first mask of the objects that the marks point at, found in the way that suits `options.object`. They
/// are labelled from 1, boxes first, and a single one gets 255. With depth and no mark, it is the one thing
/// on a table. Cells need no mark, and the mask is then empty. Throws InputError for a mark that finds
/// nothing; for cells, only if all fail.
[[nodiscard]] cv::Mat mark_objects(const Frame& first, const Marks& marks, const TrackerOptions& options);

}  // namespace limber::io
