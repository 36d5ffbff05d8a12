#include "physics/solvers/linearisation.hpp"

namespace limber::physics {

void Linearisation::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
                        const Eigen::Matrix3d& /*hessian*/) {
  Linearisation::add(at, gradient, 0);
}

void Linearisation::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double /*stiffness*/) {
  for (const auto& [node, weight] : at) {
    add_gradient(node, weight * gradient);
  }
}

void Linearisation::add_scalar(std::span<const Slope> slopes, double force, double /*stiffness*/) {
  for (const auto& [node, direction] : slopes) {
    add_gradient(node, force * direction);
  }
}

void Linearisation::add_touch(const shapes::Stencil& separation, const LinearContact& touch) {
  const auto& [normal, overlap_m, stiffness, slip, grip_n, creep_m] = touch;
  const double drag = grip_n / std::sqrt(slip.squaredNorm() + creep_m * creep_m);
  add(separation, drag * slip - stiffness * overlap_m * normal,
      drag * Eigen::Matrix3d::Identity() +
          ((overlap_m > 0 ? stiffness : 0) - drag) * normal * normal.transpose());
}

void Linearisation::clear() {
  gradient_.setZero();
  scale_ = 1;
}

double Linearisation::work() const {
  return static_cast<double>(term_count_) * (takes_hessian() ? 40 : 14);
}

void Solver::add_scalar(std::span<const Slope> slopes, double force, double stiffness) {
  Linearisation::add_scalar(slopes, force, stiffness);
  for (std::size_t a = 0; a < slopes.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      add_block(slopes[a].node, slopes[b].node,
                stiffness * slopes[a].direction * slopes[b].direction.transpose());
    }
  }
}

}  // namespace limber::physics
