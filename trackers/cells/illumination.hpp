#pragma once

#include "trackers/cells/grid.hpp"

namespace limber::cells {

/// The image less its background, which varies over several `cell_px` and no faster. `labels` mark what is
/// known to be no background, as of this frame or the last.
[[nodiscard]] cv::Mat1f without_background(const Grid& grid, const cv::Mat1f& image, const cv::Mat1w& labels,
                                           double cell_px);

/// The root mean square of such an image in a typical cell, or 0 if there is none.
[[nodiscard]] double contrast_of(const cv::Mat1f& image, const std::vector<Region>& cells);

/// The standard deviation of an image's noise, from the differences of neighbours away from the labels.
[[nodiscard]] double noise_of(const cv::Mat1f& image, const cv::Mat1w& labels);

}  // namespace limber::cells
