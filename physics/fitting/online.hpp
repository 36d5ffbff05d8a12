#pragma once

#include "physics/fitting/objective.hpp"
#include "physics/fitting/unknowns.hpp"

namespace limber::physics {

/// Fits a material while its object is tracked, at the same cost in every frame. Copies of the live state run
/// blind for a short while, one with the material so far and one with each unknown nudged. How they stray
/// from what is seen then adds to a recursive least-squares fit.
class OnlineFit {
 public:
  explicit OnlineFit(const Engine& live);

  /// `live` has been corrected to the measurement, whose time is that since the last. Returns whether the
  /// material has changed.
  bool observe(const Engine& live, const Measurement& measured);

  [[nodiscard]] Material material() const { return unknowns_.material_at(point_); }

  /// What it has concluded so far. One that is read starts its next blind run from `live`.
  void serialise(const Archive& archive, const Engine& live);

 private:
  void restart(const Engine& live);
  void update();

  Unknowns unknowns_;
  Eigen::VectorXd point_;
  Eigen::MatrixXd information_;
  Eigen::VectorXd evidence_;  ///< The information times the point that the data ask for.

  std::vector<Engine> shadows_;
  double age_s_ = 0;
  Eigen::MatrixXd products_;  ///< Of the slopes and, last, the residuals, summed since the restart.
};

}  // namespace limber::physics
