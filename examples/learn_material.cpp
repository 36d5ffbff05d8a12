// Shakes a simulated cable, learns its material from the motion, and forecasts another.
#include <cmath>
#include <iostream>
#include <limber/physics/calibration.hpp>

namespace {

/// Two grippers side by side make a clamp.
limber::Handling clamp_at(double y) {
  return {.grippers = {{0, {0, y, 0}}, {1, {0.02, y, 0}}}};
}

}  // namespace

int main() {
  limber::Setup setup{.shape = {}, .world = {.gravity = {0, 0, -9.81}}, .handling = clamp_at(0)};
  setup.shape.vertices = Eigen::Vector3d::UnitX() * Eigen::RowVectorXd::LinSpaced(16, 0, 0.3);
  for (int vertex = 0; vertex < 15; ++vertex) {
    setup.shape.segments.push_back({vertex, vertex + 1});
  }

  limber::Material real = limber::typical_material("rope");
  real.bending = 1e-3;
  limber::Simulator cable(setup, real);
  limber::Experiment experiment{setup, {}};
  for (int frame = 1; frame <= 50; ++frame) {
    const limber::Handling hand = clamp_at(0.05 * std::sin(0.2 * frame));
    cable.advance(0.02, hand);
    experiment.measurements.push_back(
        {0.02 * frame, hand, {15}, cable.shape().vertices.col(15)});  // Only its tip is seen.
  }

  const limber::MaterialFit fit =
      limber::calibrate({experiment}, limber::typical_material("rope"), {.fit = {"bending_stiffness_n_m2"}});
  limber::Simulator forecast(setup, fit.material);
  forecast.advance(1, clamp_at(0.2));
  std::cout.precision(2);
  std::cout << "bending " << fit.material.bending << " N m^2, tip at "
            << forecast.shape().vertices.col(15).transpose() << '\n';
}
