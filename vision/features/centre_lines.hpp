#pragma once

#include <optional>

#include "vision/features/skeleton.hpp"

namespace limber::vision {

/// The middle of one rod of a rope.
struct CentreLine {
  PixelPath pixels;           ///< About a pixel apart. A ring has its first again at the end.
  std::optional<int> stem{};  ///< For a branch, the earlier line on which its first pixel lies.

  [[nodiscard]] bool is_closed() const { return pixels.front() == pixels.back(); }
};

struct CentreLines {
  std::vector<CentreLine> lines;  ///< The trunk, and then any branches. None if the mask has no length.
  double radius_px = 0;
};

/// Follows a rope through its mask: across gaps, through its crossings, and into its branches.
[[nodiscard]] CentreLines trace_centre_lines(const cv::Mat1b& mask);

}  // namespace limber::vision
