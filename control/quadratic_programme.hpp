#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace limber::control {

/// Minimises `|effects x - wanted|^2 + damping |x|^2` under linear inequalities. It suits a few unknowns.
class QuadraticProgramme {
 public:
  /// `damping` must be positive, unless the columns of `effects` are independent.
  QuadraticProgramme(const Eigen::MatrixXd& effects, const Eigen::VectorXd& wanted, double damping);

  /// Keeps `margin + slope . x` from falling below 0. One with an infinite margin or no slope does nothing.
  void require(const Eigen::VectorXd& slope, double margin);

  struct Solution {
    Eigen::VectorXd x;
    /// For each inequality in turn, how hard it holds the solution back: 0 if it does not.
    Eigen::VectorXd pressures;
  };

  /// Inequalities that contradict each other are all broken a little.
  [[nodiscard]] Solution solve() const;

  /// The inequality that holds a solution back hardest, unless it would miss nearly as far without any.
  [[nodiscard]] std::optional<int> hindrance_to(const Solution& solution) const;

 private:
  Eigen::MatrixXd hessian_;
  Eigen::VectorXd pull_;
  double cost_at_zero_;
  std::vector<Eigen::VectorXd> slopes_;
  std::vector<double> margins_;
};

}  // namespace limber::control
