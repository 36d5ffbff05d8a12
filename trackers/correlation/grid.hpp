#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <opencv2/core/types.hpp>
#include <vector>

namespace limber::tracking::dic {

/// The side of a cell, in samples. Within a cell the displacement is taken to be affine.
constexpr int cell_side = 4;

/// One value for each cell of a patch, or for each node of a coarser lattice.
template <typename Value>
class Grid {
 public:
  Grid() = default;
  explicit Grid(cv::Size size, const Value& value = {}) : size_(size), values_(size.area(), value) {}

  [[nodiscard]] cv::Size size() const { return size_; }
  [[nodiscard]] cv::Rect all() const { return {{}, size_}; }
  [[nodiscard]] Value& operator[](cv::Point at) { return values_[at.y * size_.width + at.x]; }
  [[nodiscard]] const Value& operator[](cv::Point at) const { return values_[at.y * size_.width + at.x]; }
  [[nodiscard]] std::vector<Value>& values() { return values_; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

  /// The places that are at most `reach` rows and columns from `centre`.
  [[nodiscard]] cv::Rect around(cv::Point centre, int reach) const {
    return cv::Rect(centre.x - reach, centre.y - reach, 2 * reach + 1, 2 * reach + 1) & all();
  }

 private:
  cv::Size size_;
  std::vector<Value> values_;
};

template <typename Visit>
void for_each_in(const cv::Rect& box, Visit visit) {
  for (int row = box.y; row < box.y + box.height; ++row) {
    for (int column = box.x; column < box.x + box.width; ++column) {
      visit(cv::Point(column, row));
    }
  }
}

/// From the centre of one cell to that of another, in samples.
[[nodiscard]] inline Eigen::Vector2d offset_between(cv::Point from, cv::Point to) {
  return cell_side * Eigen::Vector2d(to.x - from.x, to.y - from.y);
}

/// The displacement of a cell's centre, in samples, and its gradient.
struct Warp {
  Eigen::Vector2d shift = Eigen::Vector2d::Zero();
  Eigen::Matrix2d gradient = Eigen::Matrix2d::Zero();

  [[nodiscard]] Warp extended(const Eigen::Vector2d& offset) const {
    return {shift + gradient * offset, gradient};
  }
  [[nodiscard]] Eigen::Matrix2d deformation() const { return Eigen::Matrix2d::Identity() + gradient; }
};

/// What the texture of one cell says of its displacement, in information form.
struct CellMeasurement {
  Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
  Eigen::Vector2d weighted = Eigen::Vector2d::Zero();  ///< The displacement, times the information.
};

/// A cell's warp as fitted to the measurements round it.
struct CellEstimate {
  Warp warp;
  Eigen::Vector2f shift_variance = Eigen::Vector2f::Zero();
  Eigen::Matrix2f gradient_variance = Eigen::Matrix2f::Zero();
  float gauge = 0;  ///< In samples: the length of a plain mean that is as wide as the fit's window.
};

}  // namespace limber::tracking::dic
