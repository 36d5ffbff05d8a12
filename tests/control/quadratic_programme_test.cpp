#include "control/quadratic_programme.hpp"

#include "tests/catch.hpp"
#include "tests/common/random.hpp"

namespace limber::test {
namespace {

TEST_CASE("no point within the inequalities beats the programme's solution") {
  Random random(GENERATE(range(0, 40)));
  const Eigen::MatrixXd effects = random.points(5).transpose();
  const Eigen::VectorXd wanted = 3 * random.points(5).row(0);
  Points slopes = random.points(8);
  slopes.col(7) = 2 * slopes.col(0);  // They need not be independent.
  const Eigen::VectorXd margins = random.points(8).row(0).cwiseAbs() / 2;
  QuadraticProgramme programme(effects, wanted, 0.1);
  for (int i = 0; i < slopes.cols(); ++i) {
    programme.require(slopes.col(i), margins[i]);
  }
  const auto [x, pressures] = programme.solve();
  const auto slack_at = [&](const Eigen::Vector3d& point) -> Eigen::VectorXd {
    return margins + slopes.transpose().lazyProduct(point);
  };
  const auto cost_at = [&](const Eigen::Vector3d& point) {
    return (effects.lazyProduct(point) - wanted).squaredNorm() + 0.1 * point.squaredNorm();
  };
  CHECK(slack_at(x).minCoeff() > -1e-6);
  CHECK(pressures.cwiseProduct(slack_at(x)).norm() < 1e-5);
  double least = HUGE_VAL;
  for (int sample = 0; sample < 200; ++sample) {
    if (const Eigen::Vector3d other = 0.98 * x + random.point(0.03); slack_at(other).minCoeff() >= 0) {
      least = std::min(least, cost_at(other));
    }
  }
  CHECK(std::isfinite(least));
  CHECK(cost_at(x) <= least + 1e-9);
}

TEST_CASE("inequalities that contradict each other meet halfway, and empty ones do nothing") {
  const Eigen::VectorXd one = Eigen::VectorXd::Ones(1);
  QuadraticProgramme programme(one, 10 * one, 0);
  programme.require(one, -3);
  programme.require(-one, 1);
  programme.require(0 * one, -1);
  programme.require(one, HUGE_VAL);
  CHECK_THAT(programme.solve().x[0], WithinAbs(2, 1e-4));
}

TEST_CASE("an inequality is blamed only if the miss is mostly its doing") {
  const double out_of_reach = GENERATE(0.1, 10.0);
  control::QuadraticProgramme programme(Eigen::Vector2d(1, 0), Eigen::Vector2d(1, out_of_reach), 0);
  programme.require(-Eigen::VectorXd::Ones(1), 0);
  CHECK(programme.hindrance_to(programme.solve()).has_value() == (out_of_reach < 1));
}

}  // namespace
}  // namespace limber::test
