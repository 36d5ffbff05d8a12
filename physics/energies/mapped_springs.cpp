#include "physics/energies/mapped_springs.hpp"

#include "core/vectorise.hpp"
#include "shapes/dense.hpp"

namespace limber::physics {
namespace {

/// Adds three columns of length `count`, times the transpose of `block`, to three others.
LIMBER_VECTORISED void add_mixed(const double* from, const Eigen::Matrix3d& block, Eigen::Index count,
                                 double* __restrict to) {
  for (int axis = 0; axis < 3; ++axis) {
    const Eigen::Vector3d mix = block.row(axis);
    for (Eigen::Index at = 0; at < count; ++at) {
      to[axis * count + at] += mix[0] * from[at] + mix[1] * from[count + at] + mix[2] * from[2 * count + at];
    }
  }
}

}  // namespace

double MappedSprings::linearise(const Points& nodes, Linearisation& terms) const {
  if (springs_.empty()) {
    return 0;
  }
  if (const Eigen::MatrixXd jacobian = mapping_->dense_jacobian(nodes); jacobian.size() > 0) {
    return linearise_densely(nodes, jacobian, terms);
  }
  double energy = 0;
  for (const auto& [on_vertices, target, stiffness, is_absolute] : springs_) {
    const shapes::Stencil at = mapping_->on_nodes(on_vertices);
    const Eigen::Vector3d offset = at.of(nodes) - target;
    terms.add(at, stiffness * offset, stiffness);
    energy += offset.dot(stiffness * offset) / 2;
  }
  return energy;
}

/// Gathers the forces and the sparse Hessian on the vertices first, so that the Jacobian is met only once.
double MappedSprings::linearise_densely(const Points& nodes, const Eigen::MatrixXd& jacobian,
                                        Linearisation& terms) const {
  const Points vertices = mapping_->vertices(nodes);
  Points slopes = Points::Zero(3, vertices.cols());
  std::vector<std::vector<std::pair<int, Eigen::Matrix3d>>> blocks(vertices.cols());
  double energy = 0;
  for (const auto& [at, target, stiffness, is_absolute] : springs_) {
    const Eigen::Vector3d offset = at.of(vertices) - target;
    energy += offset.dot(stiffness * offset) / 2;
    for (const auto& [row, row_weight] : at) {
      slopes.col(row) += row_weight * stiffness * offset;
      for (const auto& [column, column_weight] : at) {
        auto block = std::ranges::find(blocks[row], column, &std::pair<int, Eigen::Matrix3d>::first);
        if (block == blocks[row].end()) {
          block = blocks[row].emplace(block, column, Eigen::Matrix3d::Zero());
        }
        block->second += row_weight * column_weight * stiffness;
      }
    }
  }
  const Eigen::MatrixXd rows = jacobian.transpose();
  Eigen::MatrixXd stiffened = Eigen::MatrixXd::Zero(rows.rows(), rows.cols());
  for (Eigen::Index row = 0; row < vertices.cols(); ++row) {
    for (const auto& [column, block] : blocks[row]) {
      add_mixed(&rows(0, 3 * column), block, rows.rows(), &stiffened(0, 3 * row));
    }
  }
  const Eigen::MatrixXd hessian = shapes::inner_products(jacobian, stiffened.transpose());
  const Eigen::VectorXd gradient = shapes::inner_products(jacobian, shapes::flat(slopes));
  for (int row = 0; row < nodes.cols(); ++row) {
    terms.add_gradient(row, gradient.segment<3>(3 * row));
    for (int column = 0; column <= row; ++column) {
      terms.add_block(row, column, hessian.block<3, 3>(3 * row, 3 * column));
    }
  }
  return energy;
}

}  // namespace limber::physics
