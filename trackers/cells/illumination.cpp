#include "trackers/cells/illumination.hpp"

#include "core/numbers.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::cells {

cv::Mat1f without_background(const Grid& grid, const cv::Mat1f& image, const cv::Mat1w& labels,
                             double cell_px) {
  constexpr double samples_across = 12;  // Of a block, which is enough for its median.
  constexpr float covered_weight = 1e-3;
  const double side_px = std::max(2.5 * cell_px, 16.0);
  const Grid blocks = grid.with_size({cvCeil(grid.size.width / side_px), cvCeil(grid.size.height / side_px)});
  const int stride = cvCeil(side_px / samples_across);
  cv::Mat1f sums(blocks.stacked());
  cv::Mat1f weights(blocks.stacked());
  std::vector<float> free;
  std::vector<float> all;
  for (int block = 0; block < blocks.voxels(); ++block) {
    const auto [x, y, z] = blocks.place_of(block);
    free.clear();
    all.clear();
    for (int v = y * grid.size.height / blocks.size.height;
         v < (y + 1) * grid.size.height / blocks.size.height; v += stride) {
      for (int u = x * grid.size.width / blocks.size.width; u < (x + 1) * grid.size.width / blocks.size.width;
           u += stride) {
        const int row = z * grid.size.height + v;
        all.push_back(image(row, u));
        if (labels(row, u) == 0) {
          free.push_back(image(row, u));
        }
      }
    }
    // Between close cells lie their halos, so a block counts only as far as it is open.
    weights(block) =
        covered_weight + square(square(static_cast<float>(free.size()) / static_cast<float>(all.size())));
    sums(block) = weights(block) * quantile(free.empty() ? all : free, 0.5);
  }
  const cv::Mat1f background = blurred(blocks, sums, 1) / blurred(blocks, weights, 1);
  return image - resized(blocks, background, grid.size);
}

double contrast_of(const cv::Mat1f& image, const std::vector<Region>& cells) {
  std::vector<double> each;
  for (const Region& cell : cells) {
    Mean squares;
    std::ranges::for_each(cell, [&](int voxel) { squares.add(square<double>(image(voxel))); });
    each.insert(each.end(), cell.empty() ? 0 : 1, squares.value());
  }
  return std::sqrt(quantile(each, 0.5));
}

double noise_of(const cv::Mat1f& image, const cv::Mat1w& labels) {
  constexpr int most_samples = 20'000;
  constexpr double per_quantile =
      1 / (1.2816 * std::numbers::sqrt2);  // Of a normal difference's size, at 80%.
  const int count = image.rows * image.cols;
  std::vector<float> steps;
  for (int voxel = 1; voxel < count; voxel += 1 + count / most_samples) {
    if (labels(voxel) == 0) {
      steps.push_back(std::abs(image(voxel) - image(voxel - 1)));
    }
  }
  return per_quantile * quantile(steps, 0.8);
}

}  // namespace limber::cells
