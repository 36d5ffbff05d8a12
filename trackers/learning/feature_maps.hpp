#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/mesh.hpp>
#include <opencv2/core.hpp>

namespace limber::tracking {

/// The slopes of an image's brightness, relative to those nearby, at the angle and size of a mean shape and
/// at several scales. So neither the pose nor the light changes how a landmark looks.
class FeatureMaps {
 public:
  static constexpr int level_count = 3;
  static constexpr int side = 12;  ///< Of a patch, in cells.
  static constexpr int patch_size = 3 * side * side;
  static constexpr int filter_size = patch_size + 1;  ///< A weight for each number of a patch, and a bias.
  static constexpr int search_cells = 4;

  /// `pose` takes the mean shape to `landmarks`, which are in the image's pixels.
  FeatureMaps(cv::Mat1b grey, const Eigen::Affine2d& pose, const Eigen::Matrix2Xd& landmarks);

  /// From the cells of a level to the image's pixels.
  [[nodiscard]] Eigen::Affine2d to_pixels(int level) const {
    return to_pixels_ * Eigen::Scaling(1.0 * (1 << level));
  }

  [[nodiscard]] Eigen::VectorXf patch(int level, const Eigen::Vector2d& cell) const;

  using Responses = Eigen::Array<float, 2 * search_cells + 1, 2 * search_cells + 1>;

  /// What a filter makes of the patches round `cell`, by u and then v. Off the maps, nothing.
  [[nodiscard]] Responses responses(int level, const float* filter, cv::Point cell) const;

 private:
  Eigen::Affine2d to_pixels_;
  std::array<cv::Mat3f, level_count> levels_;
};

/// The similarity that takes `mean` closest to `landmarks`.
[[nodiscard]] Eigen::Affine2d pose_of(const Points& mean, const Eigen::Matrix2Xd& landmarks);

/// Learns the filter that best tells each landmark from its surroundings: its mean patch, whitened by the
/// covariance of all patches near landmarks (Hariharan, Malik and Ramanan 2012).
class FilterLearner {
 public:
  explicit FilterLearner(Points mean);

  void add(const cv::Mat1b& grey, const Eigen::Matrix2Xd& landmarks);

  /// As `LearnedShape::looks`. A filter gives 1 on its mean patch, and 0 on average elsewhere.
  [[nodiscard]] std::vector<Eigen::MatrixXf> filters() const;

 private:
  struct Sums {
    Eigen::MatrixXd on_landmarks;
    Eigen::VectorXd around;
    Eigen::MatrixXd products;
  };

  Points mean_;
  std::array<Sums, FeatureMaps::level_count> sums_;
  int pictures_ = 0;
  cv::RNG random_;
};

}  // namespace limber::tracking
