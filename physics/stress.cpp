#include "physics/stress.hpp"

#include "core/numbers.hpp"
#include "physics/models/blueprint.hpp"
#include "physics/stepping/integrators.hpp"
#include "shapes/mapping.hpp"

namespace limber {

Strain strain_in(const Body& body, const Anatomy& anatomy, const Material& material, const Points& nodes) {
  const Blueprint plan(anatomy, body.rest.vertices, material);
  Points sums = Points::Zero(3, nodes.cols());  // Of strain, stress and weight.
  for (const Simplex& simplex : plan.simplices) {
    const int dimension = simplex.dimension;
    const double mu = plan.elasticity.mu(dimension);
    const double lambda = plan.elasticity.lambda(dimension);
    Eigen::Array3d strains = Stretches(simplex.deformation(nodes), dimension).values.array() - 1;
    strains.tail(3 - dimension) = 0;
    Eigen::Array3d stresses = 2 * mu * strains + lambda * strains.sum();
    stresses.tail(3 - dimension) = 0;
    stresses *= plan.factor(simplex.corners()) * plan.elasticity.secant((stresses * strains).sum() / 2);
    const double stress =
        dimension == 1 ? stresses[0] : std::sqrt(1.5 * (stresses - stresses.mean()).square().sum());
    const double greatest =
        strains.maxCoeff() > -strains.minCoeff() ? strains.maxCoeff() : strains.minCoeff();
    for (const int corner : simplex.corners()) {
      sums.col(corner) += simplex.measure * Eigen::Vector3d(greatest, stress, 1);
    }
  }
  const Points means = skin_at(body.skin, sums.array().rowwise() / sums.row(2).array().max(1e-300));
  return {means.row(0), means.row(1)};
}

Eigen::Vector3d holding_force(const Situation& situation, const Points& nodes, const std::vector<int>& seen) {
  const Body& body = situation.body;
  if (situation.dimension == 3 && !situation.obstacles.empty() && !seen.empty()) {
    // Springs hold what is seen, and the rest settles. They are stiff beside the body, but not against noise.
    const double stiffness =
        30 * situation.material.stiffness * situation.size_m / static_cast<double>(seen.size());
    std::vector<Spring> springs(seen.size());
    std::ranges::transform(seen, springs.begin(), [&](int vertex) {
      return Spring{body.skin[vertex], body.skin[vertex].of(nodes), in_all_directions(stiffness)};
    });
    constexpr double settling_s = 0.1;
    Loads loads(situation,
                {.step_s = settling_s,
                 .acceleration = situation.gravity.replicate(1, nodes.cols()),
                 .grips = {{0, Springs(std::move(springs))}},
                 .has_friction = false},
                nodes);
    State state{nodes, 0 * nodes};
    if (Workbench bench(body); step_backward_euler(state, loads, bench)) {
      return loads.forces().grippers.at(0);
    }
  }
  // A limp body bears only the weight of what hangs.
  double hanging_kg = 0;
  for (int node = 0; node < nodes.cols(); ++node) {
    const auto is_near = [&](const Obstacle& obstacle) {
      return obstacle.gap(nodes.col(node), situation.clearance_m + situation.spacing_m / 2).has_value();
    };
    hanging_kg += std::ranges::none_of(situation.obstacles, is_near) ? body.mass_kg[node] : 0;
  }
  return -hanging_kg * situation.gravity;
}

}  // namespace limber
