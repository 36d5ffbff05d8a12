#include "physics/linearisation.hpp"

namespace limber {

void Linearisation::add(const Stencil& at, const Eigen::Vector3d& gradient,
                        const Eigen::Matrix3d& /*hessian*/) {
  Linearisation::add(at, gradient, 0);
}

void Linearisation::add(const Stencil& at, const Eigen::Vector3d& gradient, double /*stiffness*/) {
  for (const auto& [node, weight] : at) {
    add_gradient(node, weight * gradient);
  }
}

void Linearisation::add_scalar(std::span<const Slope> slopes, double force, double /*stiffness*/) {
  for (const auto& [node, direction] : slopes) {
    add_gradient(node, force * direction);
  }
}

void Linearisation::clear() {
  gradient_.setZero();
  scale_ = 1;
}

double Linearisation::work() const {
  return static_cast<double>(term_count_) * (takes_hessian() ? 40 : 14);
}

}  // namespace limber
