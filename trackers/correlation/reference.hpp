#pragma once

#include <limber/trackers/result.hpp>

#include "trackers/correlation/block.hpp"

namespace limber::tracking::dic {

/// A patch as the first frame shows it, cut into cells.
struct Reference {
  /// Its samples are `most_pitch` pixels apart at most.
  Reference(const cv::Mat& image, const Mask& mask, int most_pitch);

  /// In samples of the first frame.
  [[nodiscard]] Eigen::Vector2d centre_of(cv::Point cell) const { return origin + offset_between({}, cell); }
  [[nodiscard]] Eigen::Vector2d to_pixel(const Eigen::Vector2d& place) const {
    return pitch * (place.array() + 0.5) - 0.5;
  }

  int pitch = 1;        ///< Pixels to a sample. Above 1 only where the texture has no finer detail to lose.
  double fineness = 0;  ///< The texture's mean square wavenumber, in radians per sample.
  Eigen::Vector2d origin;
  Grid<FieldSample::State> states;  ///< `outside`, `blank`, or else `measured`.
  Grid<Block> blocks;               ///< Empty where a cell is blank or not wholly on the patch.
};

}  // namespace limber::tracking::dic
