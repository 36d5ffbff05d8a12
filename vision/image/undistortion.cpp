#include <algorithm>
#include <cmath>
#include <limber/vision/frame.hpp>

#include "vision/image/imgproc.hpp"

namespace limber {

/// Nothing is blended, since a value between two labels belongs to neither.
cv::Mat Undistortion::of_mask(const cv::Mat& mask) const {
  const auto shape_of = [](cv::Size size) { return std::log(size.aspectRatio()); };
  constexpr double rounding = 0.01;
  const bool is_from_a_player =
      stored_size != sources.size() && std::abs(shape_of(mask.size()) - shape_of(sources.size())) < rounding;
  if (sources.empty() || (mask.size() != stored_size && !is_from_a_player)) {
    return mask;
  }
  cv::Mat moved;
  if (mask.size() == stored_size) {
    cv::remap(mask, moved, sources, {}, cv::INTER_NEAREST);
  } else {  // It was drawn on a player's image, whose pixels are square already.
    cv::resize(mask, moved, sources.size(), 0, 0, cv::INTER_NEAREST_EXACT);
  }
  return moved;
}

/// Newton's method on the map, which goes straight on beyond its border.
Eigen::Vector2d Undistortion::of_pixel(const Eigen::Vector2d& pixel) const {
  constexpr int steps = 20;
  if (std::min(sources.rows, sources.cols) < 2 || !pixel.allFinite()) {
    return pixel;
  }
  const auto source = [&](int u, int v) { return Eigen::Vector2d(sources(v, u)[0], sources(v, u)[1]); };
  Eigen::Vector2d place(sources.cols / 2.0, sources.rows / 2.0);
  for (int step = 0; step < steps; ++step) {
    const int u = static_cast<int>(std::clamp(place.x(), 0.0, sources.cols - 2.0));
    const int v = static_cast<int>(std::clamp(place.y(), 0.0, sources.rows - 2.0));
    Eigen::Matrix2d slope;
    slope << source(u + 1, v) - source(u, v), source(u, v + 1) - source(u, v);
    if (!(slope.determinant() > 0)) {  // A lens's polynomial folds over beyond the part that was calibrated.
      break;
    }
    place = Eigen::Vector2d(u, v) + slope.inverse() * (pixel - source(u, v));
  }
  return place;
}

}  // namespace limber
