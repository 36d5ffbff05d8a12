#include <Eigen/Geometry>
#include <limber/error.hpp>
#include <numbers>

#include "core/numbers.hpp"
#include "physics/energies/floating_frame.hpp"
#include "physics/energies/plate.hpp"
#include "physics/models/builders.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

// Everything here is for a shear modulus of 1.
namespace limber::physics::builders {
namespace {

using Eigen::Matrix3d;
using Eigen::MatrixXd;
using Eigen::Vector3d;

/// Kelvin's solution for a point force at `source`, integrated over one triangle.
struct KelvinIntegrals {
  KelvinIntegrals(const Vector3d& source, const Matrix3d& corners, double poisson_ratio)
      : arms(corners.colwise() - source),
        area((corners.col(1) - corners.col(0)).cross(corners.col(2) - corners.col(0)) / 2),
        nu(poisson_ratio) {
    integrate(Matrix3d::Identity(), 1);
  }

  /// A part near the source is quartered. Its corners are the barycentric columns of `part`.
  void integrate(const Matrix3d& part, double share) {
    constexpr double least_share = 1e-4;
    const Matrix3d places = arms * part;
    const Vector3d middle = places.rowwise().mean();
    if (share > least_share &&
        middle.norm() < 2.5 * (places.colwise() - middle).colwise().norm().maxCoeff()) {
      for (int corner = 0; corner < 3; ++corner) {
        integrate((part.colwise() + part.col(corner)) / 2, share / 4);
      }
      integrate(-(part.colwise() - Vector3d(part.rowwise().sum())) / 2, share / 4);
      return;
    }
    for (int corner = 0; corner < 3; ++corner) {
      sample(part.rowwise().sum() / 6 + part.col(corner) / 2, share / 3);
    }
  }

  void sample(const Vector3d& weights, double share) {
    const Vector3d arm = arms * weights;
    const double distance = arm.norm() + 1e-12;
    const Vector3d ray = arm / distance;
    const Matrix3d radial = ray * ray.transpose();
    const double scale = share / (8 * std::numbers::pi * (1 - nu) * distance);
    displacement += scale * area.norm() / 2 * ((3 - 4 * nu) * Matrix3d::Identity() + radial);
    const Matrix3d pull = -scale / distance *
                          (ray.dot(area) * ((1 - 2 * nu) * Matrix3d::Identity() + 3 * radial) -
                           (1 - 2 * nu) * (ray * area.transpose() - area * ray.transpose()));
    for (int corner = 0; corner < 3; ++corner) {
      traction[corner] += weights[corner] * pull;
    }
  }

  Matrix3d arms;
  Vector3d area;
  double nu;
  Matrix3d displacement = Matrix3d::Zero();
  std::array<Matrix3d, 3> traction{Matrix3d::Zero(), Matrix3d::Zero(), Matrix3d::Zero()};  ///< By corner.
};

/// The forces on the vertices for their displacements, from Somigliana's identity at the centre of each
/// triangle, with tractions that are even over each (after James and Pai 1999).
MatrixXd collocated_stiffness(const Mesh& shell, double poisson_ratio) {
  const auto faces = static_cast<int>(shell.triangles.size());
  MatrixXd of_tractions(3 * faces, 3 * faces);
  MatrixXd of_displacements = MatrixXd::Zero(3 * faces, shell.vertices.size());
  for (int row = 0; row < faces; ++row) {
    const Vector3d source = shapes::centre_of(shell.triangles[row]).of(shell.vertices);
    Matrix3d total = Matrix3d::Zero();
    for (int column = 0; column < faces; ++column) {
      const Triangle& corners = shell.triangles[column];
      const KelvinIntegrals kelvin(source, shell.vertices(Eigen::indexing::all, corners), poisson_ratio);
      of_tractions.block<3, 3>(3 * row, 3 * column) = kelvin.displacement;
      for (int k = 0; k < 3; ++k) {
        of_displacements.block<3, 3>(3 * row, 3 * corners[k]) += kelvin.traction[k];
        total += kelvin.traction[k];
      }
    }
    for (const int corner : shell.triangles[row]) {  // A shift needs no force, which gives the singular part.
      of_displacements.block<3, 3>(3 * row, 3 * corner) -= total / 3;
    }
  }
  of_tractions.diagonal() *= 1 + 1e-3;  // Two triangles of a fin lie in one place.
  const MatrixXd tractions = shapes::solve_general(of_tractions, of_displacements);
  MatrixXd stiffness = MatrixXd::Zero(shell.vertices.size(), shell.vertices.size());
  for (int face = 0; face < faces; ++face) {
    for (const int corner : shell.triangles[face]) {
      stiffness.middleRows<3>(3 * corner) +=
          shapes::area_vector(shell.triangles[face], shell.vertices).norm() / 3 *
          tractions.middleRows<3>(3 * face);
    }
  }
  return (stiffness + stiffness.transpose()) / 2;
}

/// A displacement's affine part, which its mean gradient gives, and the rest store their energies apart. That
/// of the first is known exactly.
struct AffinePart {
  AffinePart(const Mesh& shell, double lambda)
      : stiffness(shell.vertices.size(), shell.vertices.size()), remainder(stiffness) {
    const double volume_m3 = shapes::volume_of(shell);
    const Eigen::Index count = shell.vertices.cols();
    Points gradients = Points::Zero(3, count);
    for (const Triangle& triangle : shell.triangles) {
      gradients(Eigen::indexing::all, triangle).colwise() +=
          shapes::area_vector(triangle, shell.vertices) / (3 * volume_m3);
    }
    const Points arms = shell.vertices.colwise() - Vector3d(shell.vertices.rowwise().mean());
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < count; ++b) {
        const Matrix3d outer = volume_m3 * gradients.col(a) * gradients.col(b).transpose();
        stiffness.block<3, 3>(3 * a, 3 * b) =
            lambda * outer + outer.transpose() + outer.trace() * Matrix3d::Identity();
        remainder.block<3, 3>(3 * a, 3 * b) =
            ((a == b ? 1 : 0) - 1.0 / static_cast<double>(count) - arms.col(a).dot(gradients.col(b))) *
            Matrix3d::Identity();
      }
    }
  }

  MatrixXd stiffness;
  MatrixXd remainder;  ///< Takes the affine part away.
};

/// Of a skin as thick as `thickness_m`, which resists stretching and bending but no turn.
MatrixXd thin_skin_stiffness(const Mesh& shell, double thickness_m) {
  struct DenseSum final : Linearisation {
    using Linearisation::Linearisation;

    void add_scalar(std::span<const Slope> slopes, double /*force*/, double stiffness) override {
      for (const Slope& a : slopes) {
        for (const Slope& b : slopes) {
          hessian.block<3, 3>(3 * a.node, 3 * b.node) += stiffness * a.direction * b.direction.transpose();
        }
      }
    }

    MatrixXd hessian = MatrixXd::Zero(gradient().size(), gradient().size());
  } sum(shell.vertices.cols());
  for (const Segment& link : shapes::links_of(shell)) {
    const Vector3d along = shapes::span_of(link, shell.vertices).normalized();
    sum.add_scalar(std::array{Slope{link[0], -along}, Slope{link[1], along}}, 0, thickness_m);
  }
  Curvature(shell, plates_of(shell, 0), std::pow(thickness_m, 3) / 6, 1).linearise(shell.vertices, sum);
  return sum.hessian;
}

}  // namespace

void boundary_elements(const ModelSpec& spec, Body& body) {
  const double mu = spec.elasticity.mu(3);
  const Eigen::Index size = spec.rest.vertices.size();
  const AffinePart affine(spec.rest, spec.elasticity.lambda(3) / mu);
  const MatrixXd collocated = collocated_stiffness(spec.rest, spec.material.poisson_ratio);

  // The centres of the triangles miss a ripple from vertex to vertex, which needs a little stiffness of its
  // own.
  MatrixXd ripples = thin_skin_stiffness(spec.rest, spec.discretisation.spacing_m);
  const MatrixXd smooth = affine.stiffness + affine.remainder.transpose() * collocated * affine.remainder;
  ripples = affine.remainder.transpose() * ripples * affine.remainder;
  for (int doubling = 0; doubling < 12; ++doubling) {
    const MatrixXd needed = std::ldexp(0.02, doubling) * ripples;
    if (shapes::is_positive_definite(smooth + needed +
                                     1e-9 * spec.discretisation.spacing_m * MatrixXd::Identity(size, size))) {
      body.viscoelasticity.add(
          DenseElasticity(FloatingFrame(spec.rest.vertices, body.mass_kg), mu * (smooth + 1.5 * needed)));
      couple_all(body);
      return;
    }
  }
  throw InputError("this surface is too thin or too tangled for boundary elements: choose another physics");
}

}  // namespace limber::physics::builders
