#pragma once

#include <functional>
#include <limber/io/network.hpp>

namespace limber::io {

/// In pixels of the first frame's image as it is stored.
struct Marks {
  std::vector<cv::Rect> boxes{};
  std::vector<cv::Point> clicks{};
  std::vector<std::vector<cv::Point>> click_groups{};  ///< Each is on one object.
  std::vector<cv::Point> excluded{};                   ///< These are on none.
  /// In video, a few frames soon after the first, such as the third and the fifth. What moves as one is then
  /// marked as one.
  std::vector<Frame> later{};
  std::function<void(std::string_view)> on_doubt{};  ///< Is told of each mark whose mask may well be wrong.
  std::optional<Network> network{};                  ///< Draws the masks, other than those of cells.
};

/// A first mask of the objects that the marks point at, found in the way that suits `options.object`. They
/// are labelled from 1, boxes first and groups last, and a single one gets 255. With depth and no mark, it is
/// the one thing on a table. Cells need no mark, and the mask is then empty. Throws InputError for a mark
/// that finds nothing; for cells, only if all fail.
[[nodiscard]] cv::Mat mark_objects(const Frame& first, const Marks& marks, const TrackerOptions& options);

}  // namespace limber::io
