#pragma once

#include "physics/fitting/objective.hpp"
#include "physics/fitting/unknowns.hpp"

namespace limber::physics {

/// Seeks the most probable material, and keeps the best so far. Each method may spend the work that it is
/// given.
class Search {
 public:
  /// Tries the guess. It does not keep `objective` alive.
  Search(const Objective& objective, Unknowns unknowns);

  /// Tries these values of the first unknown.
  void scan(const std::vector<double>& places);

  /// Differential evolution (Storn and Price 1997). It does nothing if the work will not run to a few
  /// generations.
  void evolve(double work);

  /// Levenberg and Marquardt's method, with differences for derivatives. It takes at least `least_steps`.
  void refine(double work, int least_steps);

  [[nodiscard]] Material material() const { return unknowns_.material_at(best_.point); }
  [[nodiscard]] const Objective::Trial& trial() const { return best_.trial; }
  [[nodiscard]] double spent() const { return spent_; }
  [[nodiscard]] double rate(Eigen::Index axis) const { return unknowns_.rate(best_.point, axis); }

  /// The standard deviation of each unknown after `refine`. It is 1 if the data say nothing.
  [[nodiscard]] const Eigen::VectorXd& deviations() const { return deviations_; }

 private:
  struct Hypothesis {
    Eigen::VectorXd point;
    Objective::Trial trial;

    [[nodiscard]] double cost() const { return trial.cost + point.squaredNorm(); }
  };

  std::vector<Hypothesis> try_all(const std::vector<Eigen::VectorXd>& points);
  bool keep_best(std::vector<Hypothesis> guesses);
  [[nodiscard]] Eigen::MatrixXd jacobian(const std::vector<Eigen::Index>& axes);
  void estimate_deviations(const Eigen::MatrixXd& weighted_jacobian);

  const Objective* objective_;
  Unknowns unknowns_;
  Hypothesis best_;
  Eigen::VectorXd deviations_;
  double spent_ = 0;
};

}  // namespace limber::physics
