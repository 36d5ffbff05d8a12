#pragma once

#include <limber/shapes/learned.hpp>
#include <limber/trackers/result.hpp>

#include "shapes/parametric/basics.hpp"
#include "trackers/level_set/window.hpp"

namespace limber::tracking {

/// The principal components of the signed distances to learned outlines (Leventon et al. 2000, Tsai et al.
/// 2003).
class DistanceModes {
 public:
  /// Throws InputError unless the shape is an outline in 2D.
  explicit DistanceModes(const LearnedShape& learned);

  [[nodiscard]] Eigen::Index count() const { return fields_.rows() - 1; }

  /// The mean distance at a place, positive inside, and then what one standard deviation of each mode adds.
  [[nodiscard]] Eigen::VectorXf at(const Eigen::Vector2d& place) const;

  /// On a grid that `to_grid` leads to.
  [[nodiscard]] cv::Mat1f field(const Eigen::VectorXd& weights) const;
  [[nodiscard]] const Eigen::Affine2d& to_grid() const { return to_grid_; }

  /// The same shape as points, which is easier to place from afar.
  [[nodiscard]] const shapes::SharedShape& as_points() const { return as_points_; }

 private:
  static constexpr int side = 128;

  Eigen::Affine2d to_grid_;
  Eigen::MatrixXf fields_;
  shapes::SharedShape as_points_;
};

/// The learned shape that best explains what is seen of one object.
class ShapePrior {
 public:
  /// `outline` is as `Result::mesh`.
  ShapePrior(std::shared_ptr<const DistanceModes> modes, const Mesh& outline);

  void predict();

  /// Parts of the outline that lie deep within the shape are where something covers it, and count little.
  void fit(const Mesh& outline);

  /// On the cells of a window: the log odds that it adds to the object being there.
  [[nodiscard]] cv::Mat1f evidence(const Window& window) const;

  struct Restored {
    Window window;
    cv::Mat1f level;
  };

  /// The level set with the parts added that the shape has and that are too thick to be its own misfit.
  [[nodiscard]] Restored restore(const Window& window, const cv::Mat1f& level) const;

  [[nodiscard]] std::vector<NamedValue> parameters() const;

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] Eigen::Affine2d to_pixels() const;
  [[nodiscard]] double scale_px() const { return std::exp(state_[3]); }
  [[nodiscard]] cv::Mat1f depth_px(const Window& window) const;

  std::shared_ptr<const DistanceModes> modes_;
  Eigen::VectorXd state_;  ///< u, v, the angle, the log of the scale, and the weights.
  Eigen::VectorXd last_;
};

}  // namespace limber::tracking
