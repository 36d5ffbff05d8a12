#include "control/robot/rigid_parts.hpp"

#include <Eigen/Geometry>

#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

int count_free(int node_count, const std::vector<std::vector<int>>& parts) {
  for (const std::vector<int>& part : parts) {
    node_count -= static_cast<int>(part.size());
  }
  return node_count;
}

std::vector<int> slots_for(int node_count, const std::vector<std::vector<int>>& parts) {
  std::vector<int> slots(node_count, -1);
  for (int part = 0; part < std::ssize(parts); ++part) {
    for (const int node : parts[part]) {
      slots[node] = count_free(node_count, parts) + 2 * part;
    }
  }
  int next = 0;
  for (int& slot : slots) {
    slot = slot < 0 ? next++ : slot;
  }
  return slots;
}

/// The parts come last, where their full rows cost least.
physics::NewtonSystem system_over(const std::vector<int>& slots, int free_count, int part_count,
                                  std::vector<Segment> couplings) {
  for (Segment& pair : couplings) {
    pair = {slots[pair[0]], slots[pair[1]]};
  }
  for (int k = 0; k < 2 * part_count; ++k) {
    couplings.push_back({0, free_count + k});
  }
  return {free_count + 2 * part_count, couplings};
}

/// From a turn to the move of a node on this arm.
Matrix3d swing_of(const Vector3d& arm) {
  return Matrix3d::Identity().colwise().cross(arm);
}

}  // namespace

RigidPartsSystem::RigidPartsSystem(const Points& rest, std::vector<std::vector<int>> parts,
                                   const std::vector<Segment>& couplings)
    : physics::Solver(rest.cols()),
      rest_(rest),
      parts_(std::move(parts)),
      free_count_(count_free(rest.cols(), parts_)),
      slots_(slots_for(rest.cols(), parts_)),
      arms_(Points::Zero(3, rest.cols())),
      unknowns_(system_over(slots_, free_count_, parts_.size(), couplings)) {}

void RigidPartsSystem::start_at(const Points& nodes) {
  clear();
  unknowns_.clear();
  for (const std::vector<int>& part : parts_) {
    const Points own = nodes(Eigen::indexing::all, part);
    arms_(Eigen::indexing::all, part) = own.colwise() - own.rowwise().mean();
  }
}

void RigidPartsSystem::add(const shapes::Stencil& at, const Vector3d& gradient, const Matrix3d& hessian) {
  shapes::Stencil free;
  for (const auto& [row, row_weight] : at) {
    add_gradient(row, row_weight * gradient);
    if (!is_rigid(row)) {
      free.add(slots_[row], row_weight);
    }
    for (const auto& [column, column_weight] : at) {
      if (column <= row && (is_rigid(row) || is_rigid(column))) {
        add_block(row, column, row_weight * column_weight * hessian);
      }
    }
  }
  unknowns_.add(free, Vector3d::Zero(), Matrix3d(scale() * hessian));
}

void RigidPartsSystem::add(const shapes::Stencil& at, const Vector3d& gradient, double stiffness) {
  add(at, gradient, Matrix3d(stiffness * Matrix3d::Identity()));
}

void RigidPartsSystem::add_block(int row, int column, const Matrix3d& block) {
  for (int a = 0; a <= static_cast<int>(is_rigid(row)); ++a) {
    const Matrix3d left = scale() * (a == 0 ? block : swing_of(arms_.col(row)).transpose() * block);
    for (int b = 0; b <= (row == column ? a : static_cast<int>(is_rigid(column))); ++b) {
      const Matrix3d part = b == 0 ? left : left * swing_of(arms_.col(column));
      const bool meets_its_mirror = row != column && slots_[row] + a == slots_[column] + b;
      unknowns_.add_block(slots_[row] + a, slots_[column] + b,
                          meets_its_mirror ? part + part.transpose() : part);
    }
  }
}

Points RigidPartsSystem::response_to(const Points& forces) const {
  Points efforts = Points::Zero(3, unknowns_.gradient().cols());
  for (int node = 0; node < forces.cols(); ++node) {
    efforts.col(slots_[node]) += forces.col(node);
    if (is_rigid(node)) {
      efforts.col(slots_[node] + 1) += arms_.col(node).cross(forces.col(node));
    }
  }
  const Points moves = unknowns_.response_to(efforts);
  Points step = moves(Eigen::indexing::all, slots_);
  for (const std::vector<int>& part : parts_) {
    for (const int node : part) {
      step.col(node) += moves.col(slots_[node] + 1).cross(arms_.col(node));
    }
  }
  return step;
}

/// A step along the tangent of a turn would swell a part, so each takes the nearest pose of its own shape.
Points RigidPartsSystem::moved(const Points& nodes, const Points& step) const {
  Points next = nodes + step;
  for (const std::vector<int>& part : parts_) {
    Points arms = rest_(Eigen::indexing::all, part);
    arms.colwise() -= Vector3d(arms.rowwise().mean());
    const Points own = next(Eigen::indexing::all, part);
    const Vector3d centre = own.rowwise().mean();
    const Matrix3d turn =
        shapes::nearest_rotation((own.colwise() - centre).lazyProduct(arms.transpose()) / arms.squaredNorm());
    next(Eigen::indexing::all, part) = turn.lazyProduct(arms).colwise() + centre;
  }
  return next;
}

}  // namespace limber::control
