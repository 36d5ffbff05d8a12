// Numerical coarsening (Kharevych et al. 2009). The fine body is strained by six even stresses on its
// surface, and each coarse element gets the stiffness with which it stores the same energy in each.

#include <Eigen/LU>
#include <limber/error.hpp>

#include "physics/models/builders.hpp"
#include "physics/solvers/newton_system.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/point_index.hpp"

namespace limber::physics::builders {
namespace {

// Symmetric tensors as six numbers with the same inner product, after Mandel.
using Mandel = Eigen::Vector<double, 6>;
using Stiffness = Eigen::Matrix<double, 6, 6>;

Mandel mandel_of(const Eigen::Matrix3d& tensor) {
  const Eigen::Matrix3d sum = (tensor + tensor.transpose()) / std::sqrt(2.0);
  return {tensor(0, 0), tensor(1, 1), tensor(2, 2), sum(1, 2), sum(0, 2), sum(0, 1)};
}

Eigen::Matrix3d tensor_of(const Mandel& numbers) {
  const Eigen::Vector3d shear = numbers.tail<3>() / std::sqrt(2.0);
  return Eigen::Matrix3d{
      {numbers[0], shear[2], shear[1]}, {shear[2], numbers[1], shear[0]}, {shear[1], shear[0], numbers[2]}};
}

/// Corotational, with a stiffness of its own in each element.
class AnisotropicContinuum final : public Energy {
 public:
  AnisotropicContinuum(std::vector<Simplex> simplices, std::vector<Stiffness> stiffnesses)
      : simplices_(std::move(simplices)), stiffnesses_(std::move(stiffnesses)) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = 0;
    for (std::size_t index = 0; index < simplices_.size(); ++index) {
      const Simplex& simplex = simplices_[index];
      const Stiffness stiffness = simplex.measure * stiffnesses_[index];
      const Eigen::Matrix3d deformation = simplex.deformation(nodes);
      const Eigen::Matrix3d rotation = shapes::nearest_rotation(deformation);
      const Eigen::Matrix3d stretch = rotation.transpose() * deformation;
      const Mandel strain = mandel_of(stretch - Eigen::Matrix3d::Identity());
      const Eigen::Matrix3d stress = tensor_of(stiffness * strain);
      energy += strain.dot(stiffness * strain) / 2;
      // Where stress and stretch have different axes, the frame's own turning does work.
      const Eigen::Matrix3d skew = stress * stretch - stretch * stress;
      const Eigen::Vector3d torque = (stretch.trace() * Eigen::Matrix3d::Identity() - stretch).inverse() *
                                     Eigen::Vector3d(skew(2, 1), skew(0, 2), skew(1, 0));
      std::array<Eigen::Matrix<double, 6, 3>, 4> slopes;
      for (int a = 0; a < 4; ++a) {
        const Eigen::Vector3d gradient = simplex.gradients.col(a);
        terms.add_gradient(simplex.nodes[a], rotation * (stress * gradient - torque.cross(gradient)));
        for (int axis = 0; axis < 3 && terms.takes_hessian(); ++axis) {
          slopes[a].col(axis) = mandel_of(gradient * rotation.row(axis));
        }
        for (int b = 0; b <= a && terms.takes_hessian(); ++b) {
          terms.add_block(simplex.nodes[a], simplex.nodes[b],
                          slopes[a].transpose() * (stiffness * slopes[b]));
        }
      }
    }
    return energy;
  }

 private:
  std::vector<Simplex> simplices_;
  std::vector<Stiffness> stiffnesses_;
};

/// For each fine element, its strain (rows) under each unit of stress (columns).
std::vector<Stiffness> strains_under_even_stresses(const ModelSpec& fine) {
  const auto count = static_cast<int>(fine.rest.vertices.cols());
  NewtonSystem system(count, edges_of(fine.simplices));
  Continuum(fine.weighted_simplices(), Law::linear, fine.elasticity).linearise(fine.rest.vertices, system);
  const double against_drift = 1e-10 * fine.material.stiffness * fine.discretisation.spacing_m;
  for (int node = 0; node < count; ++node) {
    system.add({{node, 1}}, Eigen::Vector3d::Zero(), against_drift);
  }
  if (!system.factorise()) {
    throw InputError(
        "the fine mesh cannot be homogenised: mend its flat elements, or narrow its range of stiffness");
  }
  std::vector<Stiffness> strains(fine.simplices.size());
  for (int load = 0; load < 6; ++load) {
    Points forces = Points::Zero(3, count);  // Those within the body cancel.
    for (const Simplex& simplex : fine.simplices) {
      forces(Eigen::indexing::all, simplex.nodes) +=
          simplex.measure * tensor_of(Mandel::Unit(load)) * simplex.gradients;
    }
    const Points displacements = system.response_to(forces);
    for (std::size_t index = 0; index < strains.size(); ++index) {
      strains[index].col(load) = mandel_of(fine.simplices[index].deformation(displacements));
    }
  }
  return strains;
}

Points centres_of(const std::vector<Simplex>& simplices, const Points& nodes) {
  Points centres(3, simplices.size());
  for (int index = 0; index < centres.cols(); ++index) {
    centres.col(index) = nodes(Eigen::indexing::all, simplices[index].nodes).rowwise().mean();
  }
  return centres;
}

}  // namespace

void homogenised(const ModelSpec& spec, Body& body) {
  const Discretisation& fine_nodes = *spec.discretisation.fine;
  const ModelSpec fine(fine_nodes, fine_nodes.nodes.vertices, spec.material);
  const std::vector<Stiffness> strains = strains_under_even_stresses(fine);
  Stiffness hooke = 2 * spec.elasticity.mu(3) * Stiffness::Identity();
  hooke.topLeftCorner<3, 3>().array() += spec.elasticity.lambda(3);
  const shapes::PointIndex fine_centres(centres_of(fine.simplices, fine.rest.vertices));

  constexpr int samples = 1000;
  // The golden ratios of three dimensions spread points evenly in a cube, and sorting folds that into a
  // tetrahedron.
  const Eigen::Array3d stride(0.8191725134, 0.6710436067, 0.5497004779);
  std::vector<Stiffness> stiffnesses;
  stiffnesses.reserve(spec.simplices.size());
  for (const Simplex& coarse : spec.simplices) {
    Stiffness strain = Stiffness::Zero();
    Stiffness energy = Stiffness::Zero();
    for (int sample = 0; sample < samples; ++sample) {
      Eigen::Array3d cuts = 0.5 + sample * stride;
      cuts -= cuts.floor();
      std::sort(cuts.begin(), cuts.end());
      const Eigen::Vector4d weights(cuts[0], cuts[1] - cuts[0], cuts[2] - cuts[1], 1 - cuts[2]);
      std::array<int, 1> found{};
      const int index =
          fine_centres
              .nearest(spec.discretisation.nodes.vertices(Eigen::indexing::all, coarse.nodes) * weights,
                       found)
              .front();
      strain += strains[index] / samples;
      energy += fine.factor(fine.simplices[index].corners()) / samples * strains[index].transpose() * hooke *
                strains[index];
    }
    const Stiffness stress_per_strain = strain.inverse();
    stiffnesses.emplace_back(stress_per_strain.transpose() * energy * stress_per_strain);
  }
  body.viscoelasticity.add(AnisotropicContinuum(spec.simplices, std::move(stiffnesses)));
}

}  // namespace limber::physics::builders
