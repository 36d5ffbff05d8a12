#include "shapes/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace limber::shapes {

Points mapped(const Eigen::Affine3d& map, const Points& points) {
  return map.linear().lazyProduct(points).colwise() + map.translation();
}

Eigen::MatrixXd turned(const Eigen::Matrix3d& linear, Eigen::MatrixXd modes) {
  Eigen::Map<Points> triples(modes.data(), 3, modes.size() / 3);
  for (auto triple : triples.colwise()) {
    triple = linear * triple;
  }
  return modes;
}

Eigen::MatrixXd inner_products(const Eigen::MatrixXd& left, const Eigen::MatrixXd& right) {
  return left.transpose() * right;
}

Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right) {
  const Eigen::LLT<Eigen::MatrixXd> factors(matrix);
  if (factors.info() != Eigen::Success || !matrix.allFinite() || !right.allFinite()) {
    return Eigen::MatrixXd::Zero(right.rows(), right.cols());
  }
  return factors.solve(right);
}

Eigen::MatrixXd solve_general(const Eigen::MatrixXd& matrix, const Eigen::MatrixXd& right) {
  return matrix.partialPivLu().solve(right);
}

bool is_positive_definite(const Eigen::MatrixXd& symmetric) {
  return symmetric.allFinite() && symmetric.llt().info() == Eigen::Success;
}

Spectrum spectrum_of(const Eigen::MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Eigen::MatrixXd leading_modes(const Eigen::MatrixXd& covariance, double share, int most) {
  constexpr double rounding = 1e-14;  // Of a variance, for shapes of unit size.
  const Spectrum spectrum = spectrum_of(covariance);
  const Eigen::VectorXd variances = spectrum.values.reverse();
  Eigen::Index count = 0;
  while (count < std::min<Eigen::Index>(most, variances.size()) && variances[count] > rounding &&
         variances.head(count).sum() < share * covariance.trace()) {
    ++count;
  }
  return spectrum.vectors.rightCols(count).rowwise().reverse() *
         variances.head(count).cwiseSqrt().asDiagonal();
}

Eigen::MatrixXd principal_components(const Eigen::MatrixXd& deviations, double share, int most) {
  const auto freedom = static_cast<double>(std::max<Eigen::Index>(deviations.cols() - 1, 1));
  const Eigen::MatrixXd rows = deviations.transpose() / std::sqrt(freedom);
  if (deviations.rows() <= deviations.cols()) {
    return leading_modes(inner_products(rows, rows), share, most);
  }
  // With few examples, their inner products have the same eigenvalues and are fewer.
  const Eigen::MatrixXd mixes = leading_modes(inner_products(deviations, deviations) / freedom, share, most);
  return inner_products(rows, mixes.colwise().normalized());
}

}  // namespace limber::shapes
