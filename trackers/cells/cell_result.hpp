#pragma once

#include "trackers/cells/population.hpp"

namespace limber::cells {

inline constexpr std::size_t most_channels = 8;

/// A cell that is in view, with no parent and no time yet. `channels` lie on the grid, and the time since the
/// frame before is `step_s`.
[[nodiscard]] Result result_of(const Cell& cell, const Grid& grid, std::span<const cv::Mat1f> channels,
                               std::optional<double> pixel_size_m, double step_s);

}  // namespace limber::cells
