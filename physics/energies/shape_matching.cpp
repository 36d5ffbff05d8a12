#include "physics/energies/shape_matching.hpp"

#include <Eigen/LU>

#include "shapes/mesh/geometry.hpp"

namespace limber::physics {

using Eigen::Matrix3d;
using Eigen::Vector3d;

void ShapeMatching::add(const std::vector<int>& nodes, const Points& rest, const Eigen::VectorXd& mass_kg,
                        double firmness) {
  const Eigen::VectorXd shares = mass_kg(nodes) / mass_kg(nodes).sum();
  Points offsets = rest(Eigen::indexing::all, nodes);
  offsets.colwise() -= Vector3d(offsets * shares);
  const Matrix3d spread = Points(offsets * shares.asDiagonal()).lazyProduct(offsets.transpose());
  const Matrix3d padding = 1e-9 * spread.trace() * Matrix3d::Identity();  // A cluster may be flat.
  clusters_.push_back(
      {nodes, shares, offsets, (spread + padding).inverse(), 6 * firmness / ((1 - give_) * spread.trace())});
}

double ShapeMatching::linearise(const Points& nodes, Linearisation& terms) const {
  double energy = 0;
  for (const auto& [members, shares, offsets, inverse_spread, stiffness] : clusters_) {
    Vector3d centre = Vector3d::Zero();
    Matrix3d moments = Matrix3d::Zero();
    for (int i = 0; i < offsets.cols(); ++i) {
      centre += shares[i] * nodes.col(members[i]);
      moments += shares[i] * nodes.col(members[i]) * offsets.col(i).transpose();
    }
    const Matrix3d rigid = shapes::nearest_rotation(moments);
    const Matrix3d linear = moments * inverse_spread;
    for (int i = 0; i < offsets.cols(); ++i) {
      const Vector3d off_rigid = nodes.col(members[i]) - centre - rigid * offsets.col(i);
      const Vector3d off_linear = nodes.col(members[i]) - centre - linear * offsets.col(i);
      const double spring = stiffness * shares[i];
      terms.add({{members[i], 1}}, spring * ((1 - give_) * off_rigid + give_ * off_linear), spring);
      energy += spring * ((1 - give_) * off_rigid.squaredNorm() + give_ * off_linear.squaredNorm()) / 2;
    }
  }
  return energy;
}

}  // namespace limber::physics
