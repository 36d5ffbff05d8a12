#include "trackers/correlation/affine_fit.hpp"

#include "core/numbers.hpp"

namespace limber::tracking::dic {

AffineFit::AffineFit(Warp guess, double shift_spread, double gradient_spread)
    : guess_(std::move(guess)),
      information_(Eigen::Matrix<double, 6, 6>::Identity() / square(gradient_spread)),
      pull_(Eigen::Matrix<double, 6, 1>::Zero()) {
  information_(0, 0) = information_(1, 1) = 1 / square(shift_spread);
}

void AffineFit::add(const Eigen::Vector2d& offset, const CellMeasurement& measurement, double weight) {
  const Eigen::Vector3d basis(1, offset.x(), offset.y());
  const Eigen::Vector2d pull = measurement.weighted - measurement.information * guess_.extended(offset).shift;
  for (Eigen::Index a = 0; a < 3; ++a) {
    pull_.segment<2>(2 * a) += weight * basis[a] * pull;
    for (Eigen::Index b = 0; b <= a; ++b) {
      information_.block<2, 2>(2 * a, 2 * b) += weight * basis[a] * basis[b] * measurement.information;
    }
  }
}

CellEstimate AffineFit::estimate() const {
  const auto covariance =
      inverse_of_definite<Eigen::Matrix<double, 6, 6>>(information_.selfadjointView<Eigen::Lower>());
  const Eigen::Matrix<double, 6, 1> step = covariance.lazyProduct(pull_);
  const Eigen::Matrix<float, 6, 1> variances = covariance.diagonal().cast<float>();
  return {{guess_.shift + step.head<2>(), guess_.gradient + step.tail<4>().reshaped(2, 2)},
          variances.head<2>(),
          variances.tail<4>().reshaped(2, 2)};
}

}  // namespace limber::tracking::dic
