#include <Eigen/LU>

#include "core/numbers.hpp"
#include "physics/stepping/integrators.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

/// Moves the nodes to satisfy each term as it comes, as far as its compliance asks (Macklin, Müller and
/// Chentanez 2016). The next term reads them where this one left them.
class Projector final : public Linearisation {
 public:
  Projector(Points& nodes, const Points& start, const Body& body, double step_s)
      : Linearisation(nodes.cols()),
        nodes_(nodes),
        start_(start),
        mobility_(square(step_s) * body.mass_kg.cwiseInverse()) {}

  /// With a `share`, which is the damping time over the step, terms only damp. With 0 they are springs.
  void set_damping(double share) {
    elastic_share_ = share > 0 ? 0 : 1;
    share_ = share > 0 ? share : 1;
  }

  void add(const shapes::Stencil& at, const Vector3d& gradient, const Eigen::Matrix3d& hessian) override {
    const Eigen::Matrix3d resistance = Eigen::Matrix3d::Identity() + share_ * mobility_of(at) * hessian;
    push(at, resistance.inverse() * (elastic_share_ * gradient + hessian * viscous_move_of(at)));
  }

  void add(const shapes::Stencil& at, const Vector3d& gradient, double stiffness) override {
    push(at, (elastic_share_ * gradient + stiffness * viscous_move_of(at)) /
                 (1 + share_ * mobility_of(at) * stiffness));
  }

  void add_scalar(std::span<const Slope> slopes, double force, double stiffness) override {
    double mobility = 0;
    force *= elastic_share_;
    for (const auto& [node, direction] : slopes) {
      mobility += mobility_[node] * direction.squaredNorm();
      force += (share_ - elastic_share_) * stiffness * direction.dot(nodes_.col(node) - start_.col(node));
    }
    force /= 1 + share_ * mobility * stiffness;
    for (const auto& [node, direction] : slopes) {
      push_node(node, force * direction);
    }
  }

  /// Friction stops the slip outright if it can. Smoothed, it would let the body creep.
  void add_touch(const shapes::Stencil& separation, const LinearContact& touch) override {
    const double mobility = mobility_of(separation);
    const double push_n = touch.overlap_m / (mobility + 1 / touch.stiffness);
    push(separation, std::min(touch.grip_n, touch.slip.norm() / mobility) * touch.slip.normalized() -
                         push_n * touch.normal);
  }

 private:
  [[nodiscard]] double mobility_of(const shapes::Stencil& at) const {
    double sum = 0;
    for (const auto& [node, weight] : at) {
      sum += square(weight) * mobility_[node];
    }
    return sum;
  }

  [[nodiscard]] Vector3d viscous_move_of(const shapes::Stencil& at) const {
    return elastic_share_ == 0 ? Vector3d(share_ * (at.of(nodes_) - at.of(start_))) : Vector3d::Zero();
  }

  void push(const shapes::Stencil& at, const Vector3d& gradient) {
    for (const auto& [node, weight] : at) {
      push_node(node, weight * gradient);
    }
  }

  void push_node(int node, const Vector3d& gradient) {
    nodes_.col(node) -= mobility_[node] * gradient;
    add_gradient(node, gradient);
  }

  Points& nodes_;
  const Points& start_;
  Eigen::VectorXd mobility_;  ///< How far a unit of force moves each node in the step.
  double elastic_share_ = 1;
  double share_ = 1;  ///< Of each Hessian.
};

}  // namespace

bool step_xpbd(State& state, Loads& loads, Workspace& workspace) {
  const Body& body = loads.body();
  const double step_s = loads.step_s();
  Points nodes = state.position + step_s * state.velocity;
  Projector projector(nodes, state.position, body, step_s);
  // Damping goes first. Among the springs, or after them, one pass of it can add energy.
  if (body.damping_s > 0) {
    projector.set_damping(body.damping_s / step_s);
    body.viscoelasticity.linearise(nodes, projector);
    projector.set_damping(0);
  }
  nodes += square(step_s) * loads.acceleration();
  loads.prepare(state.position, nodes, step_s);
  body.viscoelasticity.linearise(nodes, projector);
  body.elasticity.linearise(nodes, projector);
  loads.exert(nodes, projector);
  workspace.other_work += 1.5 * projector.work();
  state.velocity = (nodes - state.position) / step_s;
  state.position = nodes;
  return true;
}

}  // namespace limber::physics
