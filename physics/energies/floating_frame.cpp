#include "physics/energies/floating_frame.hpp"

#include <Eigen/Geometry>

#include "shapes/mesh/geometry.hpp"

namespace limber::physics {

using Eigen::Matrix3d;
using Eigen::Vector3d;

FloatingFrame::FloatingFrame(const Points& rest, Eigen::VectorXd weights)
    : weights_(std::move(weights)), offsets_(rest.colwise() - Vector3d(rest * weights_ / weights_.sum())) {}

FloatingFrame::Pose FloatingFrame::pose_of(const Points& nodes) const {
  const Vector3d centre = nodes * weights_ / weights_.sum();
  const Points now = nodes.colwise() - centre;
  const Points weighted = offsets_ * weights_.asDiagonal();
  Matrix3d rotation = shapes::nearest_rotation(now.lazyProduct(weighted.transpose()));
  return {centre, rotation, rotation.transpose().lazyProduct(now) - offsets_};
}

Points FloatingFrame::nodes_at(const Pose& pose) const {
  return pose.rotation.lazyProduct(offsets_ + pose.displacement).colwise() + pose.centre;
}

Eigen::MatrixXd FloatingFrame::rigid_motions(const Pose& pose) const {
  const Points arms = nodes_at(pose).colwise() - pose.centre;
  Eigen::MatrixXd motions(arms.size(), 6);
  for (int node = 0; node < arms.cols(); ++node) {
    motions.middleRows<3>(3 * node) << Matrix3d::Identity(),
        Matrix3d::Identity().colwise().cross(arms.col(node));
  }
  return motions;
}

void FloatingFrame::add_gradient(const Pose& pose, const Points& in_frame, Linearisation& terms) const {
  // Moving a node also turns the frame. That shares out the torque as the inertia of a turn would.
  Vector3d torque = Vector3d::Zero();
  Matrix3d inertia = Matrix3d::Zero();
  for (int node = 0; node < in_frame.cols(); ++node) {
    const Vector3d arm = offsets_.col(node) + pose.displacement.col(node);
    torque += arm.cross(in_frame.col(node));
    inertia += weights_[node] *
               (arm.dot(offsets_.col(node)) * Matrix3d::Identity() - offsets_.col(node) * arm.transpose());
  }
  const Vector3d spin = inertia.inverse() * torque;
  for (int node = 0; node < in_frame.cols(); ++node) {
    terms.add_gradient(
        node, pose.rotation * (in_frame.col(node) - weights_[node] * spin.cross(offsets_.col(node))));
  }
}

double DenseElasticity::linearise(const Points& nodes, Linearisation& terms) const {
  const FloatingFrame::Pose pose = frame_.pose_of(nodes);
  const Eigen::VectorXd forces = stiffness_ * pose.displacement.reshaped();
  frame_.add_gradient(pose, forces.reshaped(3, nodes.cols()), terms);
  for (int row = 0; terms.takes_hessian() && row < nodes.cols(); ++row) {
    for (int column = 0; column <= row; ++column) {
      terms.add_block(row, column,
                      pose.rotation * stiffness_.block<3, 3>(3 * column, 3 * row).transpose() *
                          pose.rotation.transpose());
    }
  }
  return forces.dot(pose.displacement.reshaped()) / 2;
}

}  // namespace limber::physics
