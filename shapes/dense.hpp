#pragma once

#include <Eigen/Geometry>
#include <limber/shapes/mesh.hpp>

namespace limber::shapes {

// Eigen's large products and solvers are slow to compile, so they are instantiated once, behind these.

/// x, y and z of each point in turn.
[[nodiscard]] inline Eigen::VectorXd flat(const Points& points) {
  return Eigen::VectorXd::Map(points.data(), points.size());
}

[[nodiscard]] Points mapped(const Eigen::Affine3d& map, const Points& points);

/// `modes` with `linear` applied to each three rows in turn.
[[nodiscard]] Eigen::MatrixXd turned(const Eigen::Matrix3d& linear, Eigen::MatrixXd modes);

/// Each column of `left` times each column of `right`.
[[nodiscard]] Eigen::MatrixXd inner_products(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right);

/// Solves a symmetric positive definite system. The answer is zero for any other.
[[nodiscard]] Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right);

[[nodiscard]] Eigen::MatrixXd solve_general(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right);

[[nodiscard]] bool is_positive_definite(const Eigen::MatrixXd& symmetric);

struct Spectrum {
  Eigen::VectorXd values;  ///< Rising.
  Eigen::MatrixXd vectors;
};

[[nodiscard]] Spectrum spectrum_of(const Eigen::MatrixXd& symmetric);

/// The eigenvectors of a covariance, each scaled to its standard deviation, the largest first. There are as
/// many as hold `share` of the variance, and at most `most`.
[[nodiscard]] Eigen::MatrixXd leading_modes(const Eigen::MatrixXd& covariance, double share, int most);

/// The same for the covariance of the columns of `deviations`, whose mean is zero.
[[nodiscard]] Eigen::MatrixXd principal_components(const Eigen::MatrixXd& deviations, double share, int most);

}  // namespace limber::shapes
