#include <limber/physics/calibration.hpp>
#include <numeric>

#include "physics/fitting/back_propagation.hpp"
#include "physics/fitting/online.hpp"
#include "physics/properties.hpp"
#include "tests/common/random.hpp"
#include "tests/input_error.hpp"
#include "tests/materials/specimens.hpp"
#include "tests/rooms.hpp"

namespace limber::test {
namespace {

using Eigen::Vector3d;

/// Watches all vertices for `frames` at 30 a second, with even noise of up to `noise_m`.
Experiment watched(
    const Setup& setup, const Material& truth, int frames, double noise_m,
    const std::function<Handling(double)>& handling_at = [](double) { return Handling(); }) {
  Experiment experiment{setup, {}};
  experiment.setup.handling = handling_at(0);
  Simulator simulator(experiment.setup, truth);
  Random random(1);
  std::vector<int> all(setup.shape.vertices.cols());
  std::iota(all.begin(), all.end(), 0);
  for (int frame = 1; frame <= frames; ++frame) {
    const Handling handling = handling_at(frame / 30.0);
    simulator.advance(1 / 30.0, handling);
    experiment.measurements.push_back({frame / 30.0, handling, all,
                                       simulator.shape().vertices + random.points(std::ssize(all), noise_m),
                                       simulator.forces().probes});
  }
  return experiment;
}

/// A clamped rope that drops from the level, and swings.
Experiment drooping(const Material& truth, int frames = 30, double noise_m = 5e-4) {
  return watched({specimen(truth), {.gravity = {0, 0, -g}, .pinned = {wall_at(0.03)}}}, truth, frames,
                 noise_m);
}

Material springy_rope() {
  Material material = material_of("rope", "springs");
  material.bending = 7e-4;
  material.drag_per_s = 2;
  return material;
}

const Estimate& estimate_of(const MaterialFit& fit, std::string_view name) {
  const auto estimate = std::ranges::find(fit.estimates, name, &Estimate::name);
  REQUIRE(estimate != fit.estimates.end());
  return *estimate;
}

}  // namespace

TEST_CASE("A rope's stiffness over mass is found from far off, within its stated uncertainty") {
  const Material truth = with_density(springy_rope(), 0.2);
  Material guess = material_of("rope", "springs");
  guess.bending = 2e-5;
  const MaterialFit fit = calibrate(
      {drooping(truth)}, guess, {.fit = {"bending_stiffness_n_m2", "drag_per_s", "friction"}, .threads = 2});
  const Estimate& bending = estimate_of(fit, "bending_stiffness_n_m2");
  CHECK(bending.knowledge == Knowledge::over_mass);
  CHECK(bending.uncertainty < 0.05 * bending.value);
  CHECK(std::abs(bending.value - truth.bending / truth.density * fit.material.density) <
        3 * bending.uncertainty);
  CHECK(fit.material.drag_per_s == Approx(truth.drag_per_s).epsilon(0.1));
  CHECK(estimate_of(fit, "drag_per_s").knowledge == Knowledge::determined);
  CHECK(estimate_of(fit, "friction").knowledge == Knowledge::undetermined);  // It touches nothing.
  CHECK(estimate_of(fit, "mass_per_length_kg_per_m").knowledge == Knowledge::undetermined);
  CHECK(fit.misfit.position_m < 6e-4);
  CHECK(fit.if_still.position_m > 0.01);

  const MaterialFit alone = calibrate(
      {drooping(truth)}, guess, {.fit = {"bending_stiffness_n_m2", "drag_per_s", "friction"}, .threads = 1});
  CHECK(alone.material.bending == fit.material.bending);
}

TEST_CASE("A value's uncertainty allows for a model that lacks something") {
  const Material truth = springy_rope();
  Material guess = truth;
  guess.drag_per_s = GENERATE(0.5, 6.0);
  const MaterialFit fit =
      calibrate({drooping(truth)}, guess, {.fit = {"bending_stiffness_n_m2"}, .threads = 2});
  const Estimate& bending = estimate_of(fit, "bending_stiffness_n_m2");
  CHECK(std::abs(bending.value - truth.bending) < 2 * bending.uncertainty);
}

TEST_CASE("A probe's forces give a solid's modulus and Poisson's ratio") {
  Material truth = material_of("solid");
  truth.stiffness = 5e3;
  truth.poisson_ratio = 0.42;
  const Experiment pressed = watched(
      {block_of({0, 0, 0}, {0.1, 0.1, 0.05}, {3, 3, 2}), {.gravity = {0, 0, -g}, .obstacles = {Plane{}}}},
      truth, 10, 1e-5, [](double time_s) {
        return Handling{{}, {{3, {{0.05, 0.05, 0.15 - 0.03 * time_s}, 0.1}}}};
      });
  const MaterialFit fit = calibrate({pressed}, material_of("solid"),
                                    {.fit = {"young_modulus_pa", "poisson_ratio"}, .threads = 2});
  CHECK(fit.material.stiffness == Approx(truth.stiffness).epsilon(0.02));
  CHECK(fit.material.poisson_ratio == Approx(truth.poisson_ratio).margin(0.01));
  CHECK(estimate_of(fit, "young_modulus_pa").knowledge == Knowledge::determined);
}

TEST_CASE("Friction follows from a slide that Coulomb's law describes") {
  const Material guess = material_of("rope");
  Experiment slide{{specimen(guess), {.gravity = {5, 0, -8}, .obstacles = {Plane{}}}}, {}};
  for (int frame = 1; frame <= 15; ++frame) {
    const double time_s = frame / 30.0;
    slide.measurements.push_back(
        {time_s,
         {},
         {5},
         slide.setup.shape.vertices.col(5) + Vector3d((5 - 0.2 * 8) * time_s * time_s / 2, 0, 0)});
  }
  CHECK(calibrate({slide}, guess, {.fit = {"friction", "drag_per_s"}}).material.friction ==
        Approx(0.2).margin(0.02));
}

TEST_CASE("The rest shape is found") {
  Material truth = springy_rope();
  truth.shape_memory = 0.7;
  truth.rest_scale = 0.98;
  const Setup bent{rope_of(circle(0.1, 30).leftCols(11)),
                   {.gravity = {0, g, 0}, .pinned = {Sphere{{0.1, 0, 0}, 0.03}}}};
  const MaterialFit fit = calibrate({watched(bent, truth, 15, 5e-4)}, springy_rope(),
                                    {.fit = {"shape_memory", "rest_scale"}, .threads = 2});

  CHECK(fit.material.shape_memory == Approx(0.7).epsilon(0.05));
  CHECK(fit.material.rest_scale == Approx(0.98).margin(0.002));
}

TEST_CASE("Back-propagation gives the slopes that differences give") {
  Material material = springy_rope();
  material.physics = "network";
  material.regions = {{{0.2, 0, 0}, 1.5}, {{0.5, 0, 0}, 0.7}, {{0.8, 0, 0}, 1}};
  material.stiffness = 2;
  const std::vector experiments{watched(
      {specimen(material), {.gravity = {g, 0, -2}, .pinned = {wall_at(0.03)}}}, springy_rope(), 10, 0)};
  const CalibrationOptions options;
  const Objective objective(experiments, 1, options);
  const Eigen::VectorXd slopes = back_propagate(objective, material).slopes;
  for (int region = 0; region < 3; ++region) {
    const auto loss_at = [&](double step) {
      Material nudged = material;
      nudged.regions[region].factor *= std::exp(step);
      return back_propagate(objective, nudged).loss;
    };
    CHECK(slopes[region] == Approx((loss_at(0.01) - loss_at(-0.01)) / 0.02).margin(0.03 * slopes.norm()));
  }
}

TEST_CASE("A stiff half is told from a soft one, by least squares and by training the network") {
  Material truth = springy_rope();
  truth.regions = {{{0.25, 0, 0}, 2}, {{0.75, 0, 0}, 0.5}};
  Material guess = springy_rope();
  guess.physics = GENERATE("springs", "network");
  CAPTURE(guess.physics);
  const MaterialFit fit = calibrate({drooping(truth, 15, 1e-5)}, guess,
                                    {.fit = {"bending_stiffness_n_m2"}, .regions = 2, .threads = 2});
  CHECK(fit.material.regions.at(0).factor / fit.material.regions.at(1).factor == Approx(4).epsilon(0.3));
}

TEST_CASE("Internal friction is recovered from pulls to and fro") {
  Material truth = material_of("rope");
  truth.bending = 1e-3;
  truth.friction_curvature_per_m = 2;
  truth.friction_onset_per_m = 0.7;
  const Mesh rope = specimen(truth);
  const auto pull = [&](double time_s) {
    return Handling{{{0, rope.vertices.col(6) + Eigen::Vector3d(0, 0, 0.015 * std::sin(5 * time_s))}}};
  };
  const Experiment pulled =
      watched({rope, {.gravity = {0, 0, -g}, .pinned = {wall_at(0.03)}}}, truth, 60, 5e-5, pull);
  const MaterialFit fit = calibrate(
      {pulled}, material_of("rope"),
      {.fit = {"bending_stiffness_n_m2", "friction_curvature_per_m", "friction_onset_per_m"}, .threads = 2});
  CHECK(fit.material.bending == Approx(truth.bending).epsilon(0.1));
  CHECK(fit.material.friction_curvature_per_m == Approx(truth.friction_curvature_per_m).epsilon(0.15));
  CHECK(fit.material.friction_onset_per_m == Approx(truth.friction_onset_per_m).epsilon(0.15));
}

TEST_CASE("The choice of physics passes over a model that cannot do what was seen") {
  const MaterialFit fit =
      calibrate({drooping(springy_rope(), 18)}, material_of("rope"),
                {.fit = {"bending_stiffness_n_m2", "drag_per_s"}, .chooses_physics = true, .threads = 2});
  REQUIRE(fit.ranking.size() == physics_models("rope").size());
  CHECK(fit.ranking.back().physics == "particles");  // They do not resist bending.
  CHECK(fit.ranking.back().held_out.position_m > 10 * fit.ranking.front().held_out.position_m);
  CHECK(fit.misfit.position_m < 1e-3);
}

TEST_CASE("Fitting online homes in on the stiffness") {
  const Material truth = springy_rope();
  const Experiment shaken =
      watched({specimen(truth), {.gravity = {0, 0, -g}}}, truth, 120, 0, [](double time_s) {
        const Vector3d hand(0, 0.03 * std::sin(9 * time_s), 0.003);
        return Handling{{{0, hand}, {1, hand + Vector3d(0.02, 0, 0)}}};
      });
  Engine real(shaken.setup, truth);
  OnlineFit online(Engine(shaken.setup, material_of("rope", "springs")));
  for (Measurement measured : shaken.measurements) {
    measured.time_s = 1 / 30.0;
    real.advance(measured.time_s, measured.handling);
    online.observe(real, measured);
  }
  CHECK(online.material().bending == Approx(truth.bending).epsilon(0.05));
}

TEST_CASE("Experiments that teach nothing are refused") {
  Experiment experiment = drooping(springy_rope(), 5);
  std::string cause;
  SECTION("too short") {
    experiment.measurements.resize(2);
    cause = "three frames";
  }
  SECTION("out of order") {
    std::swap(experiment.measurements[1], experiment.measurements[2]);
    cause = "do not rise";
  }
  SECTION("a vertex that is not there") {
    experiment.measurements[1].seen[0] = 99;
    cause = "does not suit";
  }
  CHECK_THAT(input_error([&] { return calibrate({experiment}, springy_rope()); }), ContainsSubstring(cause));
}

}  // namespace limber::test
