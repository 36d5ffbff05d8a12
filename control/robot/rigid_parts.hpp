#pragma once

#include "physics/solvers/newton_system.hpp"

namespace limber::control {

/// Solves for a body's free nodes and its rigid parts together. Each part has six unknowns, a shift and a
/// turn, and what acts on its nodes reaches those through the Jacobian of the rigid mapping.
class RigidPartsSystem final : public physics::Solver {
 public:
  /// Each of `parts` lists nodes of `rest` that are not in one line. No node is in two.
  RigidPartsSystem(const Points& rest, std::vector<std::vector<int>> parts,
                   const std::vector<Segment>& couplings);

  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
           const Eigen::Matrix3d& hessian) override;
  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient, double stiffness) override;
  void add_block(int row, int column, const Eigen::Matrix3d& block) override;

  void start_at(const Points& nodes) override;
  [[nodiscard]] bool factorise() override { return gradient().allFinite() && unknowns_.factorise(); }
  [[nodiscard]] Points response_to(const Points& forces) const override;
  [[nodiscard]] Points moved(const Points& nodes, const Points& step) const override;
  [[nodiscard]] int reuses() const override { return unknowns_.reuses(); }

 private:
  [[nodiscard]] bool is_rigid(int node) const { return slots_[node] >= free_count_; }

  Points rest_;
  std::vector<std::vector<int>> parts_;
  int free_count_;
  /// Each node's place among the unknowns, which go in threes: its own, or its part's shift, before the turn.
  std::vector<int> slots_;
  Points arms_;  ///< From the centre of its part to each rigid node, where the system was started.
  physics::NewtonSystem unknowns_;
};

}  // namespace limber::control
