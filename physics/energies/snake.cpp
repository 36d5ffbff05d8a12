#include "physics/energies/snake.hpp"

#include <cmath>

namespace limber::physics {

SnakeEnergy::SnakeEnergy(const shapes::Spline& spline, double tension, double rigidity) {
  // Gauss's rules with three and two points are exact for the two integrands.
  const std::vector<double>& breaks = spline.breaks();
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    const double middle = (breaks[i] + breaks[i - 1]) / 2;
    const double half = (breaks[i] - breaks[i - 1]) / 2;
    samples_.push_back({spline.at(middle, 1), tension * half * 8 / 9});
    for (const double side : {-half, half}) {
      samples_.push_back({spline.at(middle + side * std::sqrt(0.6), 1), tension * half * 5 / 9});
      samples_.push_back({spline.at(middle + side / std::sqrt(3.0), 2), rigidity * half});
    }
  }
}

double SnakeEnergy::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (const auto& [derivative, stiffness] : samples_) {
    const Eigen::Vector3d value = derivative.of(nodes);
    terms.add(derivative, stiffness * value, stiffness);
    energy += stiffness * value.squaredNorm() / 2;
  }
  return energy;
}

}  // namespace limber::physics
