#pragma once

#include <memory>

#include "physics/energies/floating_frame.hpp"

namespace limber::physics {

/// The few ways in which a body may deform within its floating frame.
class Modes {
 public:
  /// The columns of `shapes` are displacements. By the frame's weights they have unit length, and no share in
  /// each other or in a rigid motion.
  Modes(FloatingFrame frame, Eigen::MatrixXd shapes) : frame_(std::move(frame)), shapes_(std::move(shapes)) {}

  [[nodiscard]] const FloatingFrame& frame() const { return frame_; }
  [[nodiscard]] const Eigen::MatrixXd& shapes() const { return shapes_; }
  [[nodiscard]] Eigen::VectorXd amplitudes(const FloatingFrame::Pose& pose) const;

  /// The nearest nodes that the modes can make.
  [[nodiscard]] Points confined(const Points& nodes) const;

 private:
  FloatingFrame frame_;
  Eigen::MatrixXd shapes_;
};

/// Each mode as a spring of its own (Pentland and Williams 1989).
class ModalElasticity final : public Energy {
 public:
  ModalElasticity(std::shared_ptr<const Modes> modes, Eigen::VectorXd stiffnesses)
      : modes_(std::move(modes)), stiffnesses_(std::move(stiffnesses)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::shared_ptr<const Modes> modes_;
  Eigen::VectorXd stiffnesses_;
};

/// Solves for a rigid motion and the amplitudes of the modes only.
class ModalSystem final : public Solver {
 public:
  explicit ModalSystem(std::shared_ptr<const Modes> modes);

  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
           const Eigen::Matrix3d& hessian) override;
  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness) override;
  void add_scalar(std::span<const Slope> slopes, double force, double stiffness) override;
  void add_block(int row, int column, const Eigen::Matrix3d& block) override;

  void start_at(const Points& nodes) override;
  [[nodiscard]] bool factorise() override;
  [[nodiscard]] Points response_to(const Points& forces) const override;
  [[nodiscard]] Points moved(const Points& nodes, const Points& step) const override;
  [[nodiscard]] int reuses() const override { return 6; }
  [[nodiscard]] double work() const override { return Solver::work() + work_; }

 private:
  [[nodiscard]] auto of_node(int node) const { return basis_.middleCols<3>(3 * node); }

  std::shared_ptr<const Modes> modes_;
  Eigen::MatrixXd basis_;      ///< A row for each way to move.
  Eigen::MatrixXd stiffened_;  ///< That, times the Hessian of the nodes.
  Eigen::MatrixXd hessian_;    ///< In the end, its Cholesky factor.
  double work_ = 0;
};

}  // namespace limber::physics
