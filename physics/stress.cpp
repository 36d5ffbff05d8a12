#include "physics/stress.hpp"

#include "core/numbers.hpp"
#include "physics/models/blueprint.hpp"
#include "shapes/mapping.hpp"

namespace limber {

Strain strain_in(const Body& body, const Anatomy& anatomy, const Material& material, const Points& nodes) {
  const Blueprint plan(anatomy, body.rest.vertices, material);
  Points sums = Points::Zero(3, nodes.cols());  // Of strain, stress and weight.
  for (const Simplex& simplex : plan.simplices) {
    const int dimension = simplex.dimension;
    const double mu = plan.elasticity.mu(dimension);
    const double lambda = plan.elasticity.lambda(dimension);
    Eigen::Array3d strains = Stretches(simplex.deformation(nodes), dimension).values.array() - 1;
    strains.tail(3 - dimension) = 0;
    Eigen::Array3d stresses = 2 * mu * strains + lambda * strains.sum();
    stresses.tail(3 - dimension) = 0;
    stresses *= plan.factor(simplex.corners()) * plan.elasticity.secant((stresses * strains).sum() / 2);
    const double stress =
        dimension == 1 ? stresses[0] : std::sqrt(1.5 * (stresses - stresses.mean()).square().sum());
    const double greatest =
        strains.maxCoeff() > -strains.minCoeff() ? strains.maxCoeff() : strains.minCoeff();
    for (const int corner : simplex.corners()) {
      sums.col(corner) += simplex.measure * Eigen::Vector3d(greatest, stress, 1);
    }
  }
  const Points means = skin_at(body.skin, sums.array().rowwise() / sums.row(2).array().max(1e-300));
  return {means.row(0), means.row(1)};
}

}  // namespace limber
