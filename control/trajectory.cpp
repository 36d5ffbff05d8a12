#include "control/trajectory.hpp"

#include "shapes/dense.hpp"

namespace limber::control {

Trajectory::Trajectory(const Points& from, const Points& to) : controls_(from.size(), 2) {
  controls_ << shapes::flat(from), shapes::flat(to);
}

Trajectory Trajectory::refined() const {
  Trajectory finer = *this;
  const int last = degree() + 1;
  finer.controls_.conservativeResize(Eigen::NoChange, last + 1);
  finer.controls_.col(last) = controls_.col(degree());
  for (int k = 1; k < last; ++k) {
    finer.controls_.col(k) = (k * controls_.col(k - 1) + (last - k) * controls_.col(k)) / last;
  }
  return finer;
}

Trajectory Trajectory::changed_by(const Eigen::VectorXd& change) const {
  Trajectory changed = *this;
  changed.controls_.rightCols(degree()) += Eigen::MatrixXd::Map(change.data(), controls_.rows(), degree());
  return changed;
}

/// Bernstein's polynomials, of a parameter that eases in and out.
Eigen::VectorXd Trajectory::weights_at(double share) const {
  const double along = share * share * (3 - 2 * share);
  Eigen::VectorXd weights = Eigen::VectorXd::Unit(degree() + 1, 0);
  for (int top = 1; top <= degree(); ++top) {
    for (int k = top; k >= 0; --k) {
      weights[k] = (1 - along) * weights[k] + (k > 0 ? along * weights[k - 1] : 0);
    }
  }
  return weights;
}

Points Trajectory::at(double share) const {
  const Eigen::VectorXd coordinates = controls_.lazyProduct(weights_at(share));
  return Points::Map(coordinates.data(), 3, coordinates.size() / 3);
}

Eigen::VectorXd Trajectory::slope_in_change(const Eigen::VectorXd& slope, double share) const {
  const Eigen::MatrixXd slopes = slope.lazyProduct(weights_at(share).tail(degree()).transpose());
  return Eigen::VectorXd::Map(slopes.data(), slopes.size());
}

double Trajectory::duration_s(double speed_m_per_s) const {
  constexpr int samples = 100;
  constexpr double between_samples = 1.01;
  constexpr double shortest_s = 0.5;
  double longest_m = 0;
  for (int i = 0; i < samples; ++i) {
    longest_m =
        std::max(longest_m, (at((i + 1.0) / samples) - at(1.0 * i / samples)).colwise().norm().maxCoeff());
  }
  return std::max(between_samples * samples * longest_m / speed_m_per_s, shortest_s);
}

}  // namespace limber::control
