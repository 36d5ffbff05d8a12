#include "physics/stress.hpp"

#include "core/numbers.hpp"
#include "physics/models/model_spec.hpp"
#include "physics/stepping/integrators.hpp"
#include "shapes/mapping/mapping.hpp"

namespace limber::physics {

Strain strain_in(const Body& body, const Discretisation& discretisation, const Material& material,
                 const Points& nodes) {
  const ModelSpec spec(discretisation, body.rest.vertices, material);
  Points sums = Points::Zero(3, nodes.cols());  // Of strain, stress and weight.
  for (const Simplex& simplex : spec.simplices) {
    const int dimension = simplex.dimension;
    const double mu = spec.elasticity.mu(dimension);
    const double lambda = spec.elasticity.lambda(dimension);
    Eigen::Array3d strains = SingularValues(simplex.deformation(nodes), dimension).values.array() - 1;
    strains.tail(3 - dimension) = 0;
    Eigen::Array3d stresses = 2 * mu * strains + lambda * strains.sum();
    stresses.tail(3 - dimension) = 0;
    stresses *= spec.factor(simplex.corners()) * spec.elasticity.secant((stresses * strains).sum() / 2);
    const double stress =
        dimension == 1 ? stresses[0] : std::sqrt(1.5 * (stresses - stresses.mean()).square().sum());
    const double greatest =
        strains.maxCoeff() > -strains.minCoeff() ? strains.maxCoeff() : strains.minCoeff();
    for (const int corner : simplex.corners()) {
      sums.col(corner) += simplex.measure * Eigen::Vector3d(greatest, stress, 1);
    }
  }
  const Points means = shapes::skin_at(body.skin, sums.array().rowwise() / sums.row(2).array().max(1e-300));
  return {means.row(0), means.row(1)};
}

Eigen::Vector3d holding_force(const SimulationContext& context, const Points& nodes,
                              const std::vector<int>& seen) {
  const Body& body = context.body;
  if (context.dimension == 3 && !context.obstacles.empty() && !seen.empty()) {
    // Springs hold what is seen, and the rest settles. They are stiff beside the body, but not against noise.
    const double stiffness =
        30 * context.material.stiffness * context.size_m / static_cast<double>(seen.size());
    std::vector<Spring> springs(seen.size());
    std::ranges::transform(seen, springs.begin(), [&](int vertex) {
      return Spring{body.skin[vertex], body.skin[vertex].of(nodes), in_all_directions(stiffness)};
    });
    constexpr double settling_s = 0.1;
    Loads loads(context,
                {.step_s = settling_s,
                 .acceleration = context.gravity.replicate(1, nodes.cols()),
                 .grips = {{0, Springs(std::move(springs))}},
                 .has_friction = false},
                nodes);
    State state{nodes, 0 * nodes};
    if (Workspace workspace(body); step_backward_euler(state, loads, workspace)) {
      return loads.forces().grippers.at(0);
    }
  }
  // A limp body bears only the weight of what hangs.
  double hanging_kg = 0;
  for (int node = 0; node < nodes.cols(); ++node) {
    const auto is_near = [&](const Obstacle& obstacle) {
      return obstacle.gap(nodes.col(node), context.clearance_m + context.spacing_m / 2).has_value();
    };
    hanging_kg += std::ranges::none_of(context.obstacles, is_near) ? body.mass_kg[node] : 0;
  }
  return -hanging_kg * context.gravity;
}

}  // namespace limber::physics
