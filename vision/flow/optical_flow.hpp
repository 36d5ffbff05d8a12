#pragma once

#include <span>
#include <vector>

#include "vision/flow/looks.hpp"

namespace limber {

/// A picture at its own size first, then halved again and again.
using LooksPyramid = std::vector<Looks>;

[[nodiscard]] LooksPyramid pyramid_of(const Looks& looks);

/// The flow between two pictures of one size. `guesses` are steps that some part is likely to have made; the
/// search starts from the first. Stopping at a `finest_level` above 0 gives a rougher flow sooner.
[[nodiscard]] Flow optical_flow(const LooksPyramid& from, const LooksPyramid& to,
                                std::span<const cv::Vec2f> guesses, int finest_level = 0);

}  // namespace limber
