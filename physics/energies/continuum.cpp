#include "physics/energies/continuum.hpp"

#include <Eigen/Geometry>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

using Eigen::Matrix3d;

/// What a law makes of one deformation.
struct Response {
  double energy = 0;
  Matrix3d stress;    ///< The energy's derivative: Piola and Kirchhoff's first stress.
  Matrix3d frame;     ///< Hooke's stiffness, carried along by this, stands in for the Hessian,
  Matrix3d swelling;  ///< with this as the derivative of the dilation,
  Matrix3d tension = Matrix3d::Zero();  ///< and this stress, where it pulls, resisting turns.
};

Matrix3d cofactors(const Matrix3d& matrix) {
  Matrix3d result;
  result << matrix.col(1).cross(matrix.col(2)), matrix.col(2).cross(matrix.col(0)),
      matrix.col(0).cross(matrix.col(1));
  return result;
}

Response hooke(const Matrix3d& strain, const Matrix3d& unit, double mu, double lambda) {
  return {mu * strain.squaredNorm() + lambda * square(strain.trace()) / 2,
          2 * mu * strain + lambda * strain.trace() * unit, unit, unit};
}

Response corotated(const Matrix3d& deformation, double mu, double lambda) {
  const Matrix3d rotation = shapes::nearest_rotation(deformation);
  const double dilation = rotation.cwiseProduct(deformation).sum() - 3;
  return {mu * (deformation - rotation).squaredNorm() + lambda * square(dilation) / 2,
          2 * mu * (deformation - rotation) + lambda * dilation * rotation, rotation, rotation};
}

Response neo_hookean(const Matrix3d& deformation, double mu, double lambda, bool needs_frame) {
  const double growth = deformation.determinant() - 1;
  const Matrix3d swelling = cofactors(deformation);
  return {mu * ((deformation.squaredNorm() - 3) / 2 - growth) + (lambda + mu) * square(growth) / 2,
          mu * deformation + ((lambda + mu) * growth - mu) * swelling,
          needs_frame ? shapes::nearest_rotation(deformation) : deformation, swelling};
}

Response metric_change(const Matrix3d& deformation, const Simplex& simplex, double mu, double lambda,
                       bool needs_frame) {
  const Matrix3d strain = (deformation.transpose() * deformation - simplex.relaxed) / 2;
  const Response unturned = hooke(strain, simplex.relaxed, mu, lambda);
  Response response{unturned.energy, deformation * unturned.stress, deformation, deformation};
  if (needs_frame) {
    const SingularValues stretches(deformation, simplex.dimension);
    for (int k = 0; k < simplex.dimension; ++k) {
      const Eigen::Vector3d along = stretches.directions.col(k);
      response.tension += std::max(along.dot(unturned.stress * along), 0.0) * along * along.transpose();
    }
  }
  return response;
}

Response respond(Law law, const Matrix3d& deformation, const Simplex& simplex, double mu, double lambda,
                 bool needs_frame) {
  switch (law) {
    case Law::linear:
      return hooke((deformation + deformation.transpose()) / 2 - simplex.relaxed, simplex.relaxed, mu,
                   lambda);
    case Law::corotational:
      return corotated(deformation, mu, lambda);
    case Law::metric:
      return metric_change(deformation, simplex, mu, lambda, needs_frame);
    default:
      return neo_hookean(deformation, mu, lambda, needs_frame);
  }
}

/// Each face gives a third of the traction on it to each of its corners. The stress comes times the volume.
void add_tractions(const Simplex& simplex, const Points& nodes, const Matrix3d& stress_by_volume,
                   Linearisation& terms) {
  const auto& corners = simplex.nodes;
  for (int apex = 0; apex < 4; ++apex) {
    const Triangle face{corners[(apex + 1) % 4], corners[(apex + 2) % 4], corners[(apex + 3) % 4]};
    const Eigen::Vector3d area = shapes::area_vector(face, nodes);
    const double three_volumes = area.dot(shapes::span_of({corners[apex], face[0]}, nodes));
    for (const int corner : face) {
      terms.add_gradient(corner, stress_by_volume * area / three_volumes);
    }
  }
}

void add_stiffness(const Simplex& simplex, const Response& response, double mu, double lambda, double weight,
                   Linearisation& terms) {
  const Eigen::Matrix<double, 3, 4> turned = response.frame * simplex.gradients;
  const Eigen::Matrix<double, 3, 4> swelled = response.swelling * simplex.gradients;
  const Eigen::Matrix<double, 3, 4> pulled = response.tension * simplex.gradients;
  const Matrix3d spread = weight * mu * response.frame * response.frame.transpose();
  for (int a = 0; a <= simplex.dimension; ++a) {
    for (int b = 0; b <= a; ++b) {
      Matrix3d block = weight * lambda * swelled.col(a) * swelled.col(b).transpose() +
                       weight * mu * turned.col(b) * turned.col(a).transpose() +
                       simplex.gradients.col(a).dot(simplex.gradients.col(b)) * spread;
      block.diagonal().array() += weight * simplex.gradients.col(a).dot(pulled.col(b));
      terms.add_block(simplex.nodes[a], simplex.nodes[b], block);
    }
  }
}

}  // namespace

double Elasticity::mu(int dimension) const {
  return young_modulus_pa / (dimension == 1 ? 2 : 2 + 2 * poisson_ratio);
}

double Elasticity::lambda(int dimension) const {
  return dimension == 1 ? 0 : 2 * mu(dimension) * poisson_ratio / (1 - (dimension - 1) * poisson_ratio);
}

double Elasticity::secant(double energy_density) const {
  const double root = std::sqrt(1 + std::abs(stiffening * 2 * energy_density / young_modulus_pa));
  return stiffening < 0 ? 1 / root : root;
}

double Continuum::linearise(const Points& nodes, Linearisation& terms) const {
  constexpr double flattest = 1e-3;  // Cauchy's stress needs a volume.
  const int dimension = simplices_.empty() ? 3 : simplices_.front().dimension;
  const double mu = material_.mu(dimension);
  const double lambda = material_.lambda(dimension);
  const bool takes_hessian = terms.takes_hessian();
  double energy = 0;
  for (const Simplex& simplex : simplices_) {
    const Matrix3d deformation = simplex.deformation(nodes);
    const Response response = respond(law_, deformation, simplex, mu, lambda, takes_hessian);
    const double secant = material_.stiffening == 0 ? 1 : material_.secant(response.energy);
    const double weight = simplex.measure * secant;
    if (law_ == Law::finite_volume && deformation.determinant() > flattest) {
      add_tractions(simplex, nodes, weight * response.stress * deformation.transpose(), terms);
    } else {
      for (int a = 0; a <= dimension; ++a) {
        terms.add_gradient(simplex.nodes[a], weight * response.stress * simplex.gradients.col(a));
      }
    }
    if (takes_hessian) {
      add_stiffness(simplex, response, mu, lambda, weight, terms);
    }
    // The mean of the secant on the way here.
    const double mean =
        secant > 1 ? (2 + 2 * secant + 2 * square(secant)) / (3 + 3 * secant) : 2 * secant / (1 + secant);
    energy += simplex.measure * mean * response.energy;
  }
  return energy;
}

double StrainLimit::linearise(const Points& nodes, Linearisation& terms) const {
  const double least = 1 / most_;
  double energy = 0;
  for (const Simplex& simplex : simplices_) {
    const Matrix3d deformation = simplex.deformation(nodes);
    if ((deformation.transpose() * deformation - simplex.relaxed).norm() < 1 - square(least) &&
        (simplex.dimension < 3 || deformation.determinant() > 0)) {
      continue;
    }
    const auto [values, directions] = SingularValues(deformation, simplex.dimension);
    for (int k = 0; k < simplex.dimension; ++k) {
      const double excess = values[k] - std::clamp(values[k], least, most_);
      if (excess == 0) {
        continue;
      }
      const Eigen::Vector3d outwards =
          std::copysign(1.0, values[k]) * (deformation * directions.col(k)).normalized();
      std::array<Slope, 4> slopes;
      for (int a = 0; a <= simplex.dimension; ++a) {
        slopes[a] = {simplex.nodes[a], directions.col(k).dot(simplex.gradients.col(a)) * outwards};
      }
      const double stiffness = modulus_ * simplex.measure;
      terms.add_scalar(std::span(slopes).first(simplex.dimension + 1), stiffness * excess, stiffness);
      energy += stiffness * square(excess) / 2;
    }
  }
  return energy;
}

}  // namespace limber::physics
