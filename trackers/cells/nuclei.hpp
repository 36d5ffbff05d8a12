#pragma once

#include "trackers/cells/grid.hpp"

namespace limber::cells {

/// Labels the bright, compact things on a dark ground, of whatever size and brightness. Throws InputError if
/// the image shows none, or is of another kind.
[[nodiscard]] cv::Mat1w find_nuclei(const Grid& grid, const cv::Mat1f& image);

}  // namespace limber::cells
