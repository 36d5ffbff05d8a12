#include "physics/corotational.hpp"

#include <Eigen/LU>

#include "core/numbers.hpp"
#include "shapes/geometry.hpp"

namespace limber {

using Eigen::Matrix3d;

Corotational::Corotational(const std::vector<Tetrahedron>& tetrahedra, const std::vector<double>& fill,
                           const Points& rest, const Elasticity& material)
    : mu_(material.young_modulus_pa / (2 + 2 * material.poisson_ratio)),
      lambda_(2 * mu_ * material.poisson_ratio / (1 - 2 * material.poisson_ratio)) {
  for (std::size_t i = 0; i < tetrahedra.size(); ++i) {
    const auto [a, b, c, d] = tetrahedra[i];
    Matrix3d edges;
    edges << span_of({a, b}, rest), span_of({a, c}, rest), span_of({a, d}, rest);
    const Matrix3d gradients = edges.inverse().transpose();
    Element element{tetrahedra[i], {}, fill[i] * std::abs(edges.determinant()) / 6};
    element.shape_gradients << -gradients.rowwise().sum(), gradients;
    elements_.push_back(element);
  }
}

double Corotational::linearise(const Points& nodes, NewtonSystem& system) const {
  double energy = 0;
  for (const auto& [corners, gradients, volume] : elements_) {
    Matrix3d deformation = Matrix3d::Zero();
    for (int a = 0; a < 4; ++a) {
      deformation += nodes.col(corners[a]) * gradients.col(a).transpose();
    }
    const Matrix3d rotation = nearest_rotation(deformation);
    const double dilation = rotation.cwiseProduct(deformation).sum() - 3;
    const Matrix3d stress = 2 * mu_ * (deformation - rotation) + lambda_ * dilation * rotation;
    const Eigen::Matrix<double, 3, 4> turned = rotation * gradients;
    for (int a = 0; a < 4; ++a) {
      system.add_gradient(corners[a], volume * stress * gradients.col(a));
      for (int b = 0; b <= a; ++b) {
        const Matrix3d outer = volume * turned.col(a) * turned.col(b).transpose();
        Matrix3d block = lambda_ * outer + mu_ * outer.transpose();
        block.diagonal().array() += mu_ * outer.trace();
        system.add_block(corners[a], corners[b], block);
      }
    }
    energy += volume * (mu_ * (deformation - rotation).squaredNorm() + lambda_ * square(dilation) / 2);
  }
  return energy;
}

Eigen::VectorXd Corotational::node_volumes(int node_count) const {
  Eigen::VectorXd volumes = Eigen::VectorXd::Zero(node_count);
  for (const Element& element : elements_) {
    for (const int corner : element.corners) {
      volumes[corner] += element.volume_m3 / 4;
    }
  }
  return volumes;
}

}  // namespace limber
