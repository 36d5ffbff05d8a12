#include "control/jacobian.hpp"
#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::control {
namespace {

/// A Kalman filter for each row. They share one covariance, since all rows see the same moves.
class LearnedJacobian final : public Jacobian {
 public:
  /// At first each point is taken to follow the grippers that are near it.
  explicit LearnedJacobian(const Task& task)
      : size_m_(shapes::diagonal_of(task.setup.shape.vertices)),
        grippers_(positions_of(task.setup.handling.grippers)),
        points_(task.points),
        jacobian_(Eigen::MatrixXd::Zero(points_.size(), grippers_.size())),
        covariance_(first_variance * Eigen::MatrixXd::Identity(grippers_.size(), grippers_.size())) {
    for (int point = 0; point < points_.cols(); ++point) {
      const Eigen::ArrayXd distances = (grippers_.colwise() - points_.col(point)).colwise().norm() / size_m_;
      const Eigen::ArrayXd nearness = (distances + 1e-3).pow(-2);
      for (int gripper = 0; gripper < grippers_.cols(); ++gripper) {
        jacobian_.block<3, 3>(3 * point, 3 * gripper)
            .diagonal()
            .setConstant(nearness[gripper] / nearness.sum() * std::exp(-3 * distances[gripper]));
      }
    }
  }

  Eigen::MatrixXd at(const ServoObservation& now) override {
    constexpr double least_move = 0.01;  // Of the size. A shorter one is lost in the tracker's noise.
    constexpr double noise = 0.003;      // Of the size, in a point's move.
    constexpr double drift = 1;          // Of the variance, while the grippers go one size.
    const Points grippers = positions_of(now.grippers);
    const Eigen::VectorXd move = shapes::flat(grippers - grippers_) / size_m_;
    if (move.norm() > least_move) {
      covariance_.diagonal().array() += drift * move.norm();
      const Eigen::VectorXd doubt = covariance_.lazyProduct(move);
      const Eigen::RowVectorXd gain = doubt / (move.dot(doubt) + square(noise));
      const Eigen::VectorXd surprise =
          shapes::flat(now.points - points_) / size_m_ - jacobian_.lazyProduct(move);
      jacobian_ += surprise.lazyProduct(gain);
      covariance_ -= doubt.lazyProduct(gain);
      grippers_ = grippers;
      points_ = now.points;
    }
    return jacobian_;
  }

 private:
  static constexpr double first_variance = 0.05;

  double size_m_;
  Points grippers_;  ///< As of the last lesson,
  Points points_;    ///< and these too.
  Eigen::MatrixXd jacobian_;
  Eigen::MatrixXd covariance_;
};

}  // namespace

std::unique_ptr<Jacobian> learned_jacobian(const Task& task) {
  return std::make_unique<LearnedJacobian>(task);
}

}  // namespace limber::control
