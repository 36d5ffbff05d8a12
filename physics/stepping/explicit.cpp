#include "physics/stepping/integrators.hpp"

namespace limber::physics {
namespace {

Points acceleration_at(const Points& position, const Points& velocity, Loads& loads, Workspace& workspace) {
  const Body& body = loads.body();
  Linearisation& slopes = workspace.slopes;
  slopes.clear();
  loads.prepare(position - loads.step_s() * velocity, position, loads.step_s());
  loads.exert(position, slopes);
  body.elasticity.linearise(position, slopes);
  body.viscoelasticity.linearise(position, slopes);
  Viscosity(body.viscoelasticity, position, body.damping_s / loads.step_s())
      .linearise(position + loads.step_s() * velocity, slopes);
  return loads.acceleration() - slopes.gradient() * body.mass_kg.cwiseInverse().asDiagonal();
}

/// Bounds each row of the Hessian, and so its eigenvalues (Gershgorin).
class RowSums final : public Linearisation {
 public:
  explicit RowSums(const Body& body)
      : Linearisation(body.node_count()), mass_kg_(body.mass_kg), sums_(0 * mass_kg_) {}

  void add(const shapes::Stencil& at, const Eigen::Vector3d& gradient,
           const Eigen::Matrix3d& hessian) override {
    add(at, gradient, hessian.norm());
  }

  void add(const shapes::Stencil& at, const Eigen::Vector3d& /*gradient*/, double stiffness) override {
    for (const auto& [row, row_weight] : at) {
      for (const auto& column : at) {
        sums_[row] += stiffness * std::abs(row_weight * column.weight);
      }
    }
  }

  void add_scalar(std::span<const Slope> slopes, double /*force*/, double stiffness) override {
    double total = 0;
    std::ranges::for_each(slopes, [&](const Slope& slope) { total += slope.direction.norm(); });
    for (const auto& [node, direction] : slopes) {
      sums_[node] += stiffness * direction.norm() * total;
    }
  }

  void add_block(int row, int column, const Eigen::Matrix3d& block) override {
    sums_[row] += block.norm();
    sums_[column] += row == column ? 0 : block.norm();
  }

  [[nodiscard]] bool takes_hessian() const override { return true; }

  /// The square of the highest angular frequency, at most.
  [[nodiscard]] double highest() const { return sums_.cwiseQuotient(mass_kg_).maxCoeff(); }

 private:
  Eigen::VectorXd mass_kg_;
  Eigen::VectorXd sums_;
};

}  // namespace

/// The velocity goes first. The other way round gains energy at any step, however short.
bool step_symplectic_euler(State& state, Loads& loads, Workspace& workspace) {
  state.velocity += loads.step_s() * acceleration_at(state.position, state.velocity, loads, workspace);
  state.position += loads.step_s() * state.velocity;
  return true;
}

bool step_verlet(State& state, Loads& loads, Workspace& workspace) {
  const double step_s = loads.step_s();
  const Points gain = step_s * acceleration_at(state.position, state.velocity, loads, workspace);
  state.position += step_s * (state.velocity + gain / 2);
  state.velocity +=
      (gain + step_s * acceleration_at(state.position, state.velocity + gain, loads, workspace)) / 2;
  return true;
}

bool step_runge_kutta(State& state, Loads& loads, Workspace& workspace) {
  const State start = state;
  Points velocity = start.velocity;
  Points acceleration = Points::Zero(3, velocity.cols());
  for (const auto& [ahead, weight] :
       {std::pair(0.0, 1), std::pair(0.5, 2), std::pair(0.5, 2), std::pair(1.0, 1)}) {
    const Points position = start.position + ahead * loads.step_s() * velocity;
    velocity = start.velocity + ahead * loads.step_s() * acceleration;
    acceleration = acceleration_at(position, velocity, loads, workspace);
    state.position += loads.step_s() * weight / 6 * velocity;
    state.velocity += loads.step_s() * weight / 6 * acceleration;
  }
  return true;
}

double stable_step_s(const State& state, Loads& loads) {
  const SimulationContext& context = loads.context();
  const Body& body = context.body;
  RowSums sums(body);
  body.viscoelasticity.linearise(state.position, sums);
  double damping_per_s = body.damping_s * sums.highest() + context.material.drag_per_s;
  for (const Obstacle& obstacle : context.obstacles) {
    damping_per_s += 2 * context.contact_damping_s(obstacle) * context.contact_stiffness / body.mass_kg.sum();
  }
  body.elasticity.linearise(state.position, sums);
  loads.prepare(state.position, state.position, loads.step_s());
  loads.linearise(state.position, sums);
  for (int vertex = 0; loads.may_touch() && vertex < context.shares.size(); ++vertex) {
    sums.add(body.skin[vertex], Eigen::Vector3d::Zero(), context.contact_stiffness * context.shares[vertex]);
  }
  return 1.6 / (std::sqrt(sums.highest()) + damping_per_s);
}

}  // namespace limber::physics
