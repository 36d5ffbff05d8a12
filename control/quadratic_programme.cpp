#include "control/quadratic_programme.hpp"

#include <cmath>

#include "shapes/dense.hpp"

namespace limber::control {

using Eigen::MatrixXd;
using Eigen::VectorXd;

QuadraticProgramme::QuadraticProgramme(const MatrixXd& effects, const VectorXd& wanted, double damping)
    : hessian_(shapes::inner_products(effects, effects)),
      pull_(shapes::inner_products(effects, wanted)),
      cost_at_zero_(wanted.squaredNorm()) {
  hessian_.diagonal().array() += damping;
}

void QuadraticProgramme::require(const VectorXd& slope, double margin) {
  slopes_.push_back(slope);
  margins_.push_back(margin);
}

std::optional<int> QuadraticProgramme::hindrance_to(const Solution& solution) const {
  constexpr double least_ratio = 1.3;
  const auto cost_at = [&](const VectorXd& x) {
    return x.dot(hessian_.lazyProduct(x) - 2 * pull_) + cost_at_zero_;
  };
  int hardest = 0;
  const bool is_held = solution.pressures.size() > 0 && solution.pressures.maxCoeff(&hardest) > 0;
  return is_held && cost_at(solution.x) > least_ratio * cost_at(shapes::solve_positive(hessian_, pull_))
             ? std::optional(hardest)
             : std::nullopt;
}

/// The dual problem asks for multipliers that are not negative, which is Lawson and Hanson's: take in the
/// inequality that is broken most, and let go of each whose multiplier would pass through zero.
QuadraticProgramme::Solution QuadraticProgramme::solve() const {
  constexpr double give = 1e-9;  // Keeps the system regular when inequalities depend on each other.
  const auto count = std::ssize(slopes_);
  const VectorXd free = shapes::solve_positive(hessian_, pull_);
  MatrixXd slopes(free.size(), count);
  for (int i = 0; i < count; ++i) {
    slopes.col(i) = slopes_[i];
  }
  MatrixXd yields = shapes::solve_positive(hessian_, slopes);
  VectorXd margins = VectorXd::Constant(count, HUGE_VAL);
  for (int i = 0; i < count; ++i) {
    if (const double scale = std::sqrt(slopes.col(i).dot(yields.col(i))); scale > 0) {
      margins[i] = (margins_[i] + slopes.col(i).dot(free)) / scale;
      slopes.col(i) /= scale;
      yields.col(i) /= scale;
    }
  }

  Solution solution{free, VectorXd::Zero(count)};
  VectorXd& pressures = solution.pressures;
  std::vector<int> held;
  for (int round = 0; count > 0 && round < 20 + 10 * free.size(); ++round) {
    VectorXd slack = margins + shapes::inner_products(slopes, solution.x - free);
    slack(held).setZero();
    int worst = 0;
    if (slack.minCoeff(&worst) >= 1e-9 * margins.minCoeff()) {
      break;
    }
    held.push_back(worst);
    for (double share = 0; share < 1 && !held.empty();) {
      MatrixXd coupling =
          shapes::inner_products(slopes(Eigen::indexing::all, held), yields(Eigen::indexing::all, held));
      coupling.diagonal().array() += give;
      const VectorXd aim = shapes::solve_positive(coupling, -margins(held));
      int leaving = -1;
      share = 1;
      for (int k = 0; k < aim.size(); ++k) {
        if (const double now = pressures[held[k]]; aim[k] < 0 && now / (now - aim[k]) < share) {
          share = now / (now - aim[k]);
          leaving = held[k];
        }
      }
      pressures(held) += share * (aim - pressures(held));
      if (leaving >= 0) {
        pressures[leaving] = 0;
        std::erase(held, leaving);
      }
    }
    solution.x = free + yields.lazyProduct(pressures);
  }
  return solution;
}

}  // namespace limber::control
