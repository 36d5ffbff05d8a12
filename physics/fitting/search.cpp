#include "physics/fitting/search.hpp"

#include <numeric>
#include <random>

#include "shapes/dense.hpp"

namespace limber::physics {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Search::Search(const Objective& objective, Unknowns unknowns)
    : objective_(&objective), unknowns_(std::move(unknowns)), deviations_(VectorXd::Ones(unknowns_.size())) {
  best_ = try_all({VectorXd::Zero(unknowns_.size())}).front();
}

std::vector<Search::Hypothesis> Search::try_all(const std::vector<VectorXd>& points) {
  std::vector<Hypothesis> guesses(points.size());
  std::vector<Material> materials(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    guesses[i].point = unknowns_.clamped(points[i]);
    materials[i] = unknowns_.material_at(guesses[i].point);
  }
  std::vector<Objective::Trial> trials = objective_->trials(materials);
  for (std::size_t i = 0; i < points.size(); ++i) {
    spent_ += trials[i].failure.empty() ? trials[i].work : best_.trial.work;
    guesses[i].trial = std::move(trials[i]);
  }
  return guesses;
}

bool Search::keep_best(std::vector<Hypothesis> guesses) {
  Hypothesis& best = *std::ranges::min_element(guesses, {}, &Hypothesis::cost);
  const bool is_better = best.cost() < best_.cost();
  if (is_better) {
    best_ = std::move(best);
  }
  return is_better;
}

void Search::scan(const std::vector<double>& places) {
  std::vector<VectorXd> points(places.size(), best_.point);
  for (std::size_t i = 0; i < places.size(); ++i) {
    points[i][0] += places[i];
  }
  keep_best(try_all(points));
}

void Search::evolve(double work) {
  constexpr int most_generations = 12;
  constexpr double crossover = 0.8;
  const auto size = static_cast<std::size_t>(4 + 2 * unknowns_.size());
  const double until = spent_ + work;
  if (!(3 * static_cast<double>(size) * best_.trial.work < work)) {
    return;
  }
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  std::vector<VectorXd> members(size);
  std::ranges::generate(members, [&] {
    return unknowns_.clamped(best_.point +
                             VectorXd::NullaryExpr(unknowns_.size(), [&] { return 3 * uniform() - 1.5; }));
  });
  std::vector<double> costs(size, HUGE_VAL);
  std::vector<VectorXd> children = members;
  for (int generation = 0; generation < most_generations && spent_ < until; ++generation) {
    std::vector<Hypothesis> tried = try_all(children);
    for (std::size_t i = 0; i < size; ++i) {
      if (tried[i].cost() < costs[i]) {
        costs[i] = tried[i].cost();
        members[i] = tried[i].point;
      }
    }
    keep_best(std::move(tried));
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t a = random() % size;
      const std::size_t b = (a + 1 + random() % (size - 1)) % size;
      const VectorXd mutant = (members[i] + best_.point) / 2 + 0.6 * (members[a] - members[b]);
      children[i] = mutant.binaryExpr(
          members[i], [&](double fresh, double old) { return uniform() < crossover ? fresh : old; });
    }
  }
}

/// Weighted, and zero along the other axes.
MatrixXd Search::jacobian(const std::vector<Eigen::Index>& axes) {
  std::vector<VectorXd> points(axes.size());
  std::ranges::transform(axes, points.begin(),
                         [&](Eigen::Index axis) { return unknowns_.nudged(best_.point, axis); });
  const std::vector<Hypothesis> nudged = try_all(points);
  MatrixXd slopes = MatrixXd::Zero(best_.trial.residuals.size(), unknowns_.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (nudged[i].trial.failure.empty()) {
      slopes.col(axes[i]) =
          (nudged[i].trial.residuals - best_.trial.residuals).cwiseProduct(best_.trial.weights) /
          (nudged[i].point - best_.point)[axes[i]];
    }
  }
  return slopes;
}

/// Errors along a trajectory are far from independent. The scatter of what each block of time asks for tells
/// more than their size does (White's sandwich estimate).
void Search::estimate_deviations(const MatrixXd& weighted_jacobian) {
  const std::vector<int>& blocks = objective_->blocks();
  const MatrixXd prior = MatrixXd::Identity(unknowns_.size(), unknowns_.size());
  MatrixXd asks = MatrixXd::Zero(unknowns_.size(), std::ranges::max(blocks) + 1);
  for (Eigen::Index row = 0; row < weighted_jacobian.rows(); ++row) {
    asks.col(blocks[row]) +=
        best_.trial.weights[row] * best_.trial.residuals[row] * weighted_jacobian.row(row).transpose();
  }
  const MatrixXd plain =
      shapes::solve_general(weighted_jacobian.transpose() * weighted_jacobian + prior, prior);
  const MatrixXd sandwich = plain * (asks * asks.transpose() + prior) * plain;
  const MatrixXd discounted = shapes::solve_general(
      weighted_jacobian.transpose() * weighted_jacobian / objective_->overcounting(best_.trial) + prior,
      prior);
  deviations_ = sandwich.diagonal().cwiseMax(discounted.diagonal()).cwiseSqrt().cwiseMin(1);
}

void Search::refine(double work, int least_steps) {
  constexpr int most_steps = 30;
  constexpr double worthwhile = 0.3;  // A gain in the cost.
  const double until = spent_ + work;
  std::vector<Eigen::Index> axes(unknowns_.size());
  std::iota(axes.begin(), axes.end(), 0);
  double damping = 1;
  for (int step = 0; step < most_steps && !axes.empty() && best_.trial.failure.empty(); ++step) {
    if (step >= least_steps && spent_ + static_cast<double>(axes.size() + 2) * best_.trial.work > until) {
      break;
    }
    const MatrixXd slopes = jacobian(axes);
    estimate_deviations(slopes);
    std::erase_if(axes, [&](Eigen::Index axis) { return slopes.col(axis).norm() < 0.01; });
    const VectorXd descent =
        -slopes.transpose() * best_.trial.residuals.cwiseProduct(best_.trial.weights) - best_.point;
    MatrixXd curvature = slopes.transpose() * slopes;
    // An unknown that presses against its bound stays there.
    const VectorXd ahead = best_.point + 1e-6 * descent.cwiseSign();
    curvature.diagonal() +=
        (unknowns_.clamped(ahead).array() == ahead.array()).select(VectorXd::Ones(ahead.size()), 1e12);
    const auto damped = [&](double by) -> VectorXd {
      const VectorXd move =
          shapes::solve_general(curvature + by * MatrixXd::Identity(ahead.size(), ahead.size()), descent);
      return best_.point + move / std::max(move.cwiseAbs().maxCoeff() / 1.5, 1.0);
    };
    const double before = best_.cost();
    for (int attempt = 0; attempt < 3 && !keep_best(try_all({damped(damping / 4), damped(damping * 4)}));
         ++attempt) {
      damping *= 64;
    }
    damping = std::max(damping / 4, 1.0);
    if (before - best_.cost() < worthwhile) {
      break;
    }
  }
}

}  // namespace limber::physics
