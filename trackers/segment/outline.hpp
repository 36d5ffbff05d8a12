#pragma once

#include <algorithm>
#include <memory>

#include "trackers/segment/forces.hpp"

namespace limber::tracking::segmentation {

/// Moves an outline along its normal, at `speed` less `smoothness_px` times its curvature. At full speed it
/// goes one pixel in a unit of time.
struct Drive {
  const Force* force;
  float balloon;
  float smoothness_px;
  float detail_px;     ///< The finest that the blur has left, and at least 1. It sets the pace.
  float longest_step;  ///< In time.

  /// Of one round.
  [[nodiscard]] float duration() const { return 4 * detail_px; }

  [[nodiscard]] float speed(const Eigen::Vector3f& point, const Eigen::Vector3f& normal) const {
    return std::clamp(force->outwards(point, normal, balloon), -1.0F, 1.0F);
  }

  /// For outlines made of points, which the sides of the grid must stop.
  [[nodiscard]] Eigen::Vector3d velocity(const Eigen::Vector3d& point, const Eigen::Vector3d& normal,
                                         const shapes::Grid& grid) const {
    const Eigen::Array3d cell = grid.spacing.cast<double>();
    const Eigen::Array3d goal = point + detail_px * speed(point.cast<float>(), normal.cast<float>()) * normal;
    return (goal.max(-cell / 2).min((grid.size.cast<double>() - 0.5) * cell).matrix() - point) / detail_px;
  }

  /// How many steps a round takes. It is even, so that a point that swings to and fro counts as still.
  [[nodiscard]] int steps(double stable_step) const {
    return 2 * static_cast<int>(std::ceil(duration() / std::min<double>(longest_step, stable_step) / 2));
  }
};

/// The border of the object, in one image or in a stack, while it is being fitted.
class Outline {
 public:
  virtual ~Outline() = default;

  /// Moves it for one round. Returns how far each of its points went along the normal: none if it is gone.
  virtual Eigen::ArrayXd evolve(const Drive& drive) = 0;

  [[nodiscard]] virtual std::vector<shapes::CellRun> inside() const = 0;
  [[nodiscard]] virtual Mesh mesh() const = 0;
};

// Each starts around the negative cells of `start`. All but the first take its largest piece.
[[nodiscard]] std::unique_ptr<Outline> level_set_outline(shapes::Field start);
[[nodiscard]] std::unique_ptr<Outline> snake_outline(const shapes::Field& start, double detail_px);
[[nodiscard]] std::unique_ptr<Outline> surface_outline(const shapes::Field& start);
[[nodiscard]] std::unique_ptr<Outline> simplex_outline(const shapes::Field& start);

}  // namespace limber::tracking::segmentation
