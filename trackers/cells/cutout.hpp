#pragma once

#include "trackers/cells/augmentation.hpp"

namespace limber::cells {

/// One cell, slice by slice from `first_slice`, with the middle of its box at the middle of the images.
struct Cutout {
  std::vector<cv::Mat1f> light;
  std::vector<cv::Mat1b> masks;
  int first_slice = 0;
  double axis_rad = 0;  ///< Of its length.

  [[nodiscard]] cv::Mat1b shadow() const {
    cv::Mat1b all = masks.front().clone();
    std::ranges::for_each(masks, [&](const cv::Mat1b& mask) { all |= mask; });
    return all;
  }
};

/// From each pixel to the nearest that is not 0.
[[nodiscard]] cv::Mat1f distances_to(const cv::Mat& mask);

/// Some of the cells that the frame's edge does not cut, if there are such.
[[nodiscard]] std::vector<Cutout> cutouts_of(const Example& given, double halo_px, cv::RNG& random);

/// One of the forms that a cell may take, with its length along `axis_rad`. Unless `disc_brightness` is 0, it
/// may have rounded up as in phase contrast.
[[nodiscard]] Cutout variant_of(const Cutout& cell, double axis_rad, double half_width_px,
                                double disc_brightness, cv::RNG& random);

}  // namespace limber::cells
