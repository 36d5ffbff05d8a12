#include "physics/energies/modes.hpp"

#include <Eigen/Cholesky>

namespace limber::physics {

Eigen::VectorXd Modes::amplitudes(const FloatingFrame::Pose& pose) const {
  const Points momenta = pose.displacement * frame_.weights().asDiagonal();
  return shapes_.transpose() * momenta.reshaped();
}

Points Modes::confined(const Points& nodes) const {
  FloatingFrame::Pose pose = frame_.pose_of(nodes);
  pose.displacement = Eigen::VectorXd(shapes_ * amplitudes(pose)).reshaped(3, nodes.cols());
  return frame_.nodes_at(pose);
}

double ModalElasticity::linearise(const Points& nodes, Linearisation& terms) const {
  const FloatingFrame& frame = modes_->frame();
  const FloatingFrame::Pose pose = frame.pose_of(nodes);
  const Eigen::VectorXd amplitudes = modes_->amplitudes(pose);
  const Eigen::VectorXd forces = stiffnesses_.cwiseProduct(amplitudes);
  const Eigen::VectorXd per_mass = modes_->shapes() * forces;
  frame.add_gradient(pose, per_mass.reshaped(3, nodes.cols()) * frame.weights().asDiagonal(), terms);

  std::vector<Slope> slopes(nodes.cols());
  for (int mode = 0; terms.takes_hessian() && mode < forces.size(); ++mode) {
    for (int node = 0; node < nodes.cols(); ++node) {
      slopes[node] = {
          node, frame.weights()[node] * (pose.rotation * modes_->shapes().col(mode).segment<3>(3 * node))};
    }
    terms.add_scalar(slopes, 0, stiffnesses_[mode]);
  }
  return forces.dot(amplitudes) / 2;
}

ModalSystem::ModalSystem(std::shared_ptr<const Modes> modes)
    : Solver(modes->frame().weights().size()),
      modes_(std::move(modes)),
      basis_(6 + modes_->shapes().cols(), modes_->shapes().rows()) {}

void ModalSystem::start_at(const Points& nodes) {
  clear();
  const FloatingFrame::Pose pose = modes_->frame().pose_of(nodes);
  basis_.topRows<6>() = modes_->frame().rigid_motions(pose).transpose();
  for (int node = 0; node < nodes.cols(); ++node) {
    basis_.bottomRows(basis_.rows() - 6).middleCols<3>(3 * node) =
        pose.rotation.lazyProduct(modes_->shapes().middleRows<3>(3 * node)).transpose();
  }
  stiffened_.setZero(basis_.rows(), basis_.cols());
  hessian_.setZero(basis_.rows(), basis_.rows());
}

void ModalSystem::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
                      const Eigen::Matrix3d& hessian) {
  Solver::add(at, gradient, hessian);
  Eigen::MatrixX3d sum = Eigen::MatrixX3d::Zero(basis_.rows(), 3);
  for (const auto& [node, weight] : at) {
    sum += weight * of_node(node);
  }
  const Eigen::MatrixX3d pull = sum.lazyProduct(Eigen::Matrix3d(scale() * hessian));
  for (const auto& [node, weight] : at) {
    stiffened_.middleCols<3>(3 * node) += weight * pull;
  }
}

void ModalSystem::add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness) {
  add(at, gradient, Eigen::Matrix3d(stiffness * Eigen::Matrix3d::Identity()));
}

void ModalSystem::add_scalar(std::span<const Slope> slopes, double force, double stiffness) {
  // NOLINTNEXTLINE(bugprone-parent-virtual-call): the gradient alone, since the Hessian follows as one row.
  Linearisation::add_scalar(slopes, force, stiffness);
  Eigen::VectorXd row = Eigen::VectorXd::Zero(basis_.rows());
  for (const auto& [node, direction] : slopes) {
    row += of_node(node).lazyProduct(direction);
  }
  hessian_.noalias() += scale() * stiffness * row * row.transpose();
}

void ModalSystem::add_block(int row, int column, const Eigen::Matrix3d& block) {
  const Eigen::Matrix3d scaled = scale() * block;
  stiffened_.middleCols<3>(3 * column) += of_node(row).lazyProduct(scaled);
  if (row != column) {
    stiffened_.middleCols<3>(3 * row) += of_node(column).lazyProduct(scaled.transpose());
  }
}

bool ModalSystem::factorise() {
  work_ += static_cast<double>(basis_.size() * basis_.rows()) / 3;
  hessian_.triangularView<Eigen::Lower>() += stiffened_ * basis_.transpose();
  return gradient().allFinite() && Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(hessian_).info() == Eigen::Success;
}

Points ModalSystem::response_to(const Points& forces) const {
  Eigen::VectorXd reduced = basis_ * forces.reshaped();
  hessian_.triangularView<Eigen::Lower>().solveInPlace(reduced);
  hessian_.transpose().triangularView<Eigen::Upper>().solveInPlace(reduced);
  return Eigen::VectorXd(basis_.transpose() * reduced).reshaped(3, forces.cols());
}

Points ModalSystem::moved(const Points& nodes, const Points& step) const {
  return modes_->confined(nodes + step);
}

}  // namespace limber::physics
