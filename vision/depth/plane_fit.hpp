#pragma once

#include <Eigen/LU>
#include <optional>

namespace limber::vision {

/// Fits `value = a x + b y + c` by weighted least squares. A plane in space is such a function from pixel to
/// inverse depth, and a stereo camera's noise is even in inverse depth.
class PlaneFit {
 public:
  void add(double x, double y, double value, double weight = 1) {
    const Eigen::Vector3d row(x, y, 1);
    normal_ += weight * row * row.transpose();
    right_ += weight * value * row;
    squares_ += weight * value * value;
  }

  [[nodiscard]] double weight() const { return normal_(2, 2); }

  /// (a, b, c), or nothing if the samples lie on a line. A positive `level` draws the slopes towards zero, as
  /// would that much more spread in x and y.
  [[nodiscard]] std::optional<Eigen::Vector3d> solve(double level = 0) const {
    Eigen::Matrix3d matrix = normal_;
    matrix.diagonal().head<2>().array() += level * weight();
    if (!(matrix.determinant() > 1e-12 * matrix.diagonal().prod())) {
      return std::nullopt;
    }
    return matrix.inverse() * right_;
  }

  [[nodiscard]] double mean_square_error(const Eigen::Vector3d& plane) const {
    return std::max(0.0, squares_ - 2 * plane.dot(right_) + plane.dot(normal_ * plane)) / weight();
  }

 private:
  Eigen::Matrix3d normal_ = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right_ = Eigen::Vector3d::Zero();
  double squares_ = 0;
};

}  // namespace limber::vision
