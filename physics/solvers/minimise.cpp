#include "physics/solvers/minimise.hpp"

#include <cmath>

namespace limber::physics {
namespace {

double inner(const Points& a, const Points& b) {
  return a.cwiseProduct(b).sum();
}

/// A step, and how the gradient changed with it.
struct Secant {
  Points step;
  Points change;
};

Points descent(const Solver& solver, Points gradient, std::span<const Secant> secants) {
  if (secants.empty()) {
    return solver.response_to(-gradient);
  }
  const auto& [step, change] = secants.back();
  const double share = inner(step, gradient) / inner(step, change);
  gradient -= share * change;
  const Points rest = descent(solver, std::move(gradient), secants.first(secants.size() - 1));
  return rest - (share + inner(change, rest) / inner(step, change)) * step;
}

}  // namespace

double minimise(const Energy& energy, Points& nodes, Solver& solver, Linearisation& slopes,
                double tolerance_m, int most_steps) {
  constexpr double least_share = 1e-3;
  solver.start_at(nodes);
  // A step along a stiff rope's tangent stretches it, and the next one mends that. So the energy may rise, as
  // long as it stays under those of the last few steps.
  std::array<double, 3> recent{};
  double value = energy.linearise(nodes, solver);
  recent.fill(value);
  Points gradient = solver.gradient();
  std::vector<Secant> secants;
  bool is_fresh = true;
  double length_m = 0;
  for (int count = 0, uses = 0; count < most_steps; ++count) {
    if (is_fresh && !solver.factorise()) {
      return HUGE_VAL;
    }
    Points step = descent(solver, gradient, secants);
    length_m = step.allFinite() ? step.cwiseAbs().maxCoeff() : HUGE_VAL;
    // Even a short step may run into a stiff contact, so the last one is checked too.
    const bool is_short = length_m < tolerance_m;
    is_fresh = ++uses > solver.reuses() && !is_short;
    const double ceiling = is_short ? value : *std::ranges::max_element(recent);
    Points next;

    for (double share = 1;; share /= 3) {
      next = solver.moved(nodes, share * step);
      is_fresh ? solver.start_at(next) : slopes.clear();
      value = energy.linearise(next, is_fresh ? solver : slopes);
      if (value <= ceiling + 1e-13 * std::abs(ceiling)) {
        break;
      }
      if (share < least_share || share * length_m < least_share * tolerance_m) {
        return length_m;
      }
      is_fresh = true;
    }
    if (is_short && !is_fresh) {
      nodes = std::move(next);
      break;
    }
    recent[count % recent.size()] = value;
    const Points& latest = (is_fresh ? solver : slopes).gradient();
    if (is_fresh) {
      secants.clear();
      uses = 0;
    } else if (Secant secant{next - nodes, latest - gradient}; inner(secant.step, secant.change) > 0) {
      secants.push_back(std::move(secant));
    }
    gradient = latest;
    nodes = std::move(next);
  }
  return length_m;
}

}  // namespace limber::physics
