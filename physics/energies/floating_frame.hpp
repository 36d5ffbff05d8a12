#pragma once

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// Parts a body's motion into the rigid one that fits best, and a displacement within that frame.
class FloatingFrame {
 public:
  struct Pose {
    Eigen::Vector3d centre;
    Eigen::Matrix3d rotation;
    Points displacement;
  };

  /// The weights say how much each node counts in the fit.
  FloatingFrame(const Points& rest, Eigen::VectorXd weights);

  [[nodiscard]] Pose pose_of(const Points& nodes) const;
  [[nodiscard]] Points nodes_at(const Pose& pose) const;

  /// Three shifts and three turns of the body in this pose, as columns of x, y and z of each node in turn.
  [[nodiscard]] Eigen::MatrixXd rigid_motions(const Pose& pose) const;

  /// Adds the gradient of an energy of the displacement, given that in the frame. It has no net torque.
  void add_gradient(const Pose& pose, const Points& in_frame, Linearisation& terms) const;

  [[nodiscard]] const Eigen::VectorXd& weights() const { return weights_; }

 private:
  Eigen::VectorXd weights_;
  Points offsets_;  ///< From the weighted centre, at rest.
};

/// Hooke's law in a floating frame, with a dense matrix. It couples all nodes.
class DenseElasticity final : public Energy {
 public:
  DenseElasticity(FloatingFrame frame, Eigen::MatrixXd stiffness)
      : frame_(std::move(frame)), stiffness_(std::move(stiffness)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  FloatingFrame frame_;
  Eigen::MatrixXd stiffness_;
};

}  // namespace limber::physics
