#pragma once

#include <limber/shapes/mesh.hpp>
#include <vector>

#include "shapes/stencil.hpp"

namespace limber {

/// The gradient and Hessian of a sum of energies over nodes, and the step that minimises their quadratic.
///
/// The Hessian is kept as a skyline: each row from its first coupled node to the diagonal. Cholesky fills in
/// nothing outside that, so the pattern is found once and no solve allocates. Its cost grows with the square
/// of the gap between the numbers of coupled nodes: number them by sweeping along the object.
class NewtonSystem {
 public:
  /// `couplings` are the pairs of nodes whose Hessian block is kept.
  NewtonSystem(int node_count, const std::vector<Segment>& couplings);

  void clear();

  /// Multiplies everything that is added from now on.
  void set_scale(double scale) { scale_ = scale; }

  /// Adds a function of the single vector `at.of(nodes)`, given its gradient and Hessian in that vector.
  /// A block between nodes that are not coupled, as in a self-collision, is moved to the diagonal. That
  /// overstates the Hessian, which slows convergence there but leaves the minimum where it is.
  void add(const Stencil& at, const Eigen::Vector3d& gradient, const Eigen::Matrix3d& hessian);

  /// The same where the Hessian is a multiple of the identity, for a third of the work.
  void add(const Stencil& at, const Eigen::Vector3d& gradient, double stiffness);

  void add_gradient(int node, const Eigen::Vector3d& gradient) { gradient_.col(node) += scale_ * gradient; }

  /// Adds the block of two coupled nodes, and so also its mirror image.
  void add_block(int row, int column, const Eigen::Matrix3d& block);

  [[nodiscard]] const Points& gradient() const { return gradient_; }

  /// The Newton step. It is zero if the Hessian is not positive definite. Spoils the Hessian.
  [[nodiscard]] const Points& solve();

  /// The three rows of one node.
  struct BlockRow {
    int first_node = 0;
    int stride = 0;
    std::ptrdiff_t origin = 0;  ///< Where column 0 would be.
  };

 private:
  template <typename AddToBlock>
  void scatter(const Stencil& at, const Eigen::Vector3d& gradient, AddToBlock add_to_block);

  std::vector<BlockRow> rows_;
  std::vector<double> values_;
  Points gradient_;
  Points step_;
  double scale_ = 1;
};

}  // namespace limber
