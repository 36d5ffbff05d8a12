#pragma once

#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <vector>

namespace limber::cells {

using Region = std::vector<int>;  ///< Of voxels.

/// The voxels of a frame. An image on it holds its slices one below the other, with no gaps in memory, so
/// that a plane is a volume of one slice and a voxel is one number.
struct Grid {
  cv::Size size;  ///< Of a slice.
  int slices = 1;
  double spacing_px = 1;  ///< From slice to slice.

  [[nodiscard]] int dimensions() const { return slices > 1 ? 3 : 2; }
  [[nodiscard]] int voxels() const { return slices * size.area(); }
  [[nodiscard]] cv::Size stacked() const { return {size.width, slices * size.height}; }
  [[nodiscard]] Grid with_size(cv::Size other) const {
    return {other, slices, spacing_px * other.width / size.width};
  }
  [[nodiscard]] cv::Mat slice(const cv::Mat& image, int z) const {
    return image.rowRange(z * size.height, (z + 1) * size.height);
  }
  [[nodiscard]] cv::Point3i place_of(int voxel) const {
    const int row = voxel / size.width;
    return {voxel % size.width, row % size.height, row / size.height};
  }

  /// Calls `visit` with each voxel that shares a face with this one.
  template <typename Visit>
  void for_each_neighbour(int voxel, Visit visit) const {
    const cv::Point3i at = place_of(voxel);
    const auto both_ways = [&](int place, int count, int stride) {
      if (place > 0) {
        visit(voxel - stride);
      }
      if (place + 1 < count) {
        visit(voxel + stride);
      }
    };
    both_ways(at.x, size.width, 1);
    both_ways(at.y, size.height, size.width);
    both_ways(at.z, slices, size.area());
  }

  /// As far as it stays on the grid.
  [[nodiscard]] Region moved(const Region& region, const Eigen::Vector3d& shift_px) const;
};

[[nodiscard]] cv::Mat1f blurred(const Grid& grid, const cv::Mat1f& image, double sigma_px);

/// The greatest value within a cube of this half width.
[[nodiscard]] cv::Mat1f local_maxima(const Grid& grid, const cv::Mat1f& image, int reach_px);

/// With slices of another size.
[[nodiscard]] cv::Mat1f resized(const Grid& grid, const cv::Mat1f& image, cv::Size size);
[[nodiscard]] cv::Mat1w resized(const Grid& grid, const cv::Mat1w& labels, cv::Size size);

/// Indexed by label. That of 0 is empty.
[[nodiscard]] std::vector<Region> regions_of(const cv::Mat1w& labels);

[[nodiscard]] int count_of(const cv::Mat1w& labels);

/// The distance in pixels, within its slice, from each labelled voxel to the outline of its label. The
/// frame's edge is no outline.
[[nodiscard]] cv::Mat1f depths_in(const Grid& grid, const cv::Mat1w& labels);

[[nodiscard]] float greatest_in(const Region& region, const cv::Mat1f& image);

/// The half width of a typical cell: the median of the labels' greatest depths.
[[nodiscard]] double half_width_px(const Grid& grid, const cv::Mat1w& labels);

}  // namespace limber::cells
