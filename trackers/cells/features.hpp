#pragma once

#include <array>

#include "trackers/cells/grid.hpp"
#include "trackers/cells/perceptron.hpp"

namespace limber::cells {

/// What an image looks like round each pixel: its Gaussian derivatives at five scales, in forms that do not
/// depend on its rotation (Koenderink and van Doorn 1987), its extremes, and the strength of its texture.
/// They are worked out for a run of pixels at a time, since all together would take 200 bytes for each.
class Features {
 public:
  /// `image` is as `Illumination` leaves it, and is read at `size`. `shear` is the direction from which cells
  /// seem lit, as in differential interference contrast, or 0.
  Features(const Grid& grid, const cv::Mat1f& image, cv::Size size, const cv::Vec2f& shear);

  /// That of the runs: `size` with a margin of one pixel.
  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// An image of `size` with that margin, or the reverse.
  [[nodiscard]] cv::Mat1f padded(const cv::Mat1f& image) const;
  [[nodiscard]] cv::Mat1f cropped(const cv::Mat1f& image) const;

  /// The first voxels of runs that together cover all but the margin.
  [[nodiscard]] std::vector<int> runs() const;
  [[nodiscard]] Perceptron::Block<Perceptron::inputs> of_run(int first) const;

 private:
  Grid grid_;
  cv::Vec2f shear_;
  std::array<cv::Mat1f, 5> smooth_;
  std::array<cv::Mat1f, 2> texture_;
  std::array<cv::Mat1f, 4> extremes_;
};

}  // namespace limber::cells
