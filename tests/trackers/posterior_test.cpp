// The stated errors, against closed forms and the truth.

#include "trackers/estimation/posterior.hpp"

#include <Eigen/Eigenvalues>

#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/plugins.hpp"
#include "tests/trackers/trial.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

TEST_CASE(
    "A measured coordinate settles at the variance of a fixed-gain filter, and a free one walks at random") {
  constexpr int count = 40;
  constexpr int frames = 50;
  constexpr double held = 4;
  const Vector3d measured(0, 1, 20);
  const Model model = model_with(thin_body(straight_rope(count, 1), {.mass_kg = 1, .stretch = {}}));
  NewtonSystem memory(count, {});
  for (int node = 0; node < count; ++node) {
    memory.add({{node, 1}}, Vector3d::Zero(), held);
  }
  NewtonSystem hessian = memory;
  for (int node = 0; node < count; ++node) {
    hessian.add({{node, 1}}, Vector3d::Zero(), Eigen::Matrix3d(measured.asDiagonal()));
  }
  REQUIRE(hessian.factorise());

  Posterior posterior(model, 0);
  Fit fit;
  fit.factor = &hessian;
  fit.memory = &memory;
  for (int frame = 0; frame < frames; ++frame) {
    posterior.update(fit);
  }
  posterior.place(*model.mapping, model.mesh.vertices, std::nullopt);
  Vector3d variances = Vector3d::Zero();
  for (int node = 0; node < count; ++node) {
    variances += posterior.covariance({{node, 1}}).diagonal() / count;
  }
  CHECK_THAT(variances[0], WithinRel(frames / held, 0.12));
  for (const int axis : {1, 2}) {
    const double whole = held + measured[axis];
    CHECK_THAT(variances[axis], WithinRel(1 / whole / (1 - square(held / whole)), 0.12));
  }
}

TEST_CASE("A rival adds the second moment of a mixture of the two fits") {
  const Model model = model_with(thin_body(straight_rope(5, 1), {.mass_kg = 1, .stretch = {}}));
  const Vector3d shift(0.04, 0, -0.03);
  Posterior posterior(model, 0);
  const auto covariance_with = [&](double deficit) {
    posterior.place(*model.mapping, model.mesh.vertices,
                    Rival{model.mesh.vertices.colwise() + shift, deficit});
    return posterior.covariance({{2, 1}});
  };
  CHECK(covariance_with(0).isApprox(shift * shift.transpose() / 2));
  CHECK(covariance_with(-100).isApprox(shift * shift.transpose()));
  CHECK(covariance_with(100).isZero());
}

TEST_CASE("Most errors are within twice their uncertainty, which is the root of the covariance's trace") {
  const Trial trial{{.object = GENERATE("rope", "cloth", "solid")}};
  INFO(trial.name());
  const TrialRun run = trial.run(trial.clip().action);
  std::vector<double> ratios;
  bool are_covariances = true;
  for (std::size_t frame = 1; frame < run.results.size(); ++frame) {
    const std::vector<TrackedPoint> truth = run.accuracy.landmarks(trial.clip().action[frame]);
    for (const TrackedPoint& point : run.results[frame].points) {
      ratios.push_back((point.position - truth[point.id].position).norm() / point.uncertainty);
      are_covariances = are_covariances &&
                        std::abs(point.covariance.trace() / square(point.uncertainty) - 1) < 1e-9 &&
                        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(point.covariance).eigenvalues()[0] > 0;
    }
  }
  CHECK(are_covariances);
  // In so small an image, a solid's error is understated by a third.
  CHECK(quantile(ratios, 0.85) < (trial.options.object == "solid" ? 3 : 2));
  CHECK(quantile(ratios, 0.5) > 0.1);
}

}  // namespace
}  // namespace limber::test
