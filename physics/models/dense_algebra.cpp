#include "physics/models/dense_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace limber {

Spectrum spectrum_of(const Eigen::MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Eigen::MatrixXd solve_general(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right_sides) {
  return matrix.partialPivLu().solve(right_sides);
}

bool is_positive_definite(const Eigen::MatrixXd& symmetric) {
  return symmetric.allFinite() && symmetric.llt().info() == Eigen::Success;
}

}  // namespace limber
