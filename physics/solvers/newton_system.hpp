#pragma once

#include <vector>

#include "physics/solvers/linearisation.hpp"

namespace limber::physics {

/// Several displacements of all nodes: a row for each coordinate of each node, and a column for each
/// displacement.
using Ensemble = Eigen::Matrix<float, Eigen::Dynamic, 32, Eigen::RowMajor>;

/// The gradient and Hessian of a sum of energies over all nodes.
///
/// The Hessian is kept as a skyline: each row from its first coupled node to the diagonal. Cholesky fills in
/// nothing outside that, so the pattern is found once. Its cost grows with the square of the gap between the
/// numbers of coupled nodes: number them by sweeping along the object.
class NewtonSystem final : public Solver {
 public:
  /// `couplings` are the pairs of nodes whose Hessian block is kept.
  NewtonSystem(int node_count, const std::vector<Segment>& couplings);

  /// A block between nodes that are not coupled, as in a self-collision, is moved to the diagonal. That
  /// overstates the Hessian, which slows convergence there but leaves the minimum where it is.
  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
           const Eigen::Matrix3d& hessian) override;
  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness) override;

  /// For this, and so for a scalar, the nodes must be coupled.
  void add_block(int row, int column, const Eigen::Matrix3d& block) override;

  void clear() override;
  [[nodiscard]] bool factorise() override;
  [[nodiscard]] Points response_to(const Points& forces) const override;
  [[nodiscard]] int reuses() const override;
  [[nodiscard]] double work() const override;

  /// The Newton step. It is zero if the Hessian is not positive definite. Spoils the Hessian.
  [[nodiscard]] Points solve();

  /// Before it is factorised: the Hessian times each displacement.
  [[nodiscard]] Ensemble times(const Ensemble& displacements) const;

  /// With the Hessian factorised as L L', these give the inverse of L, and of L', times each column.
  [[nodiscard]] Ensemble forward_substituted(Ensemble columns) const;
  [[nodiscard]] Ensemble back_substituted(Ensemble columns) const;

  /// The three rows of one node.
  struct BlockRow {
    int first_node = 0;
    int stride = 0;
    std::ptrdiff_t origin = 0;  ///< Where column 0 would be.
  };

 private:
  template <typename AddToBlock>
  void scatter(const shapes::Stencil& at, const Eigen::Vector3d& gradient, AddToBlock add_to_block);

  /// The entries of one row of the lower triangle, by column, and the first column that it has.
  [[nodiscard]] std::pair<const double*, int> entries_of(int row) const;

  /// The mean number of nodes in a row.
  [[nodiscard]] double bandwidth() const;

  std::vector<BlockRow> rows_;
  std::vector<double> values_;
  int factorisations_ = 0;
};

}  // namespace limber::physics
