#include "physics/fitting/back_propagation.hpp"

#include "core/numbers.hpp"
#include "physics/properties.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

/// Finds how much each node's stiffness changes the work of the forces along given directions. A term's
/// factor is the geometric mean of its nodes', so they share its work equally.
class StiffnessWork final : public Linearisation {
 public:
  StiffnessWork(const Points& directions, Eigen::VectorXd& by_node)
      : Linearisation(directions.cols()), directions_(directions), by_node_(by_node) {}

  void add(const shapes::Stencil& at, const Vector3d& gradient, const Eigen::Matrix3d& /*hessian*/) override {
    add(at, gradient, 0.0);
  }

  void add(const shapes::Stencil& at, const Vector3d& gradient, double /*stiffness*/) override {
    for (const auto& term : at) {
      by_node_[term.index] -= gradient.dot(at.of(directions_)) / at.size();
    }
  }

  void add_scalar(std::span<const Slope> slopes, double force, double /*stiffness*/) override {
    double work = 0;
    for (const auto& [node, direction] : slopes) {
      work -= force * direction.dot(directions_.col(node));
    }
    for (const Slope& slope : slopes) {
      by_node_[slope.node] += work / static_cast<double>(slopes.size());
    }
  }

 private:
  const Points& directions_;
  Eigen::VectorXd& by_node_;
};

/// Takes the slopes of the loss in the state after a step to those in the state before it.
void step_back(StepRecord& step, State& slopes, Workspace& workspace, Eigen::VectorXd& by_node) {
  const Body& body = workspace.body;
  const Points in_velocity = (slopes.velocity + slopes.last_gain) / step.span_s;
  Solver& solver = workspace.solver();
  solver.start_at(step.end);
  const ImplicitStep cost(step.loads, step.start, step.velocity, step.span_s);
  cost.linearise(step.end, solver);
  const Points response = solver.factorise()
                              ? solver.response_to(slopes.position + slopes.last_move + in_velocity)
                              : 0 * in_velocity;

  // How the forces depend on the start is symmetric, so one difference gives its product with the response.
  const double nudge = 1e-8 * step.loads.context().size_m / (response.cwiseAbs().maxCoeff() + 1e-100);
  step.loads.prepare(step.start + nudge * response, step.start + step.span_s * step.velocity, step.span_s);
  const ImplicitStep nudged(step.loads, step.start + nudge * response, step.velocity, step.span_s);
  workspace.slopes.clear();
  nudged.linearise(step.end, workspace.slopes);
  const Points in_start = (solver.gradient() - workspace.slopes.gradient()) / nudge - in_velocity;
  const Points in_start_velocity = response * body.mass_kg.asDiagonal() / step.span_s;
  slopes = {in_start - slopes.last_move, in_start_velocity - slopes.last_gain, step.extrapolation * in_start,
            step.extrapolation * in_start_velocity};

  StiffnessWork work(response, by_node);

  body.elasticity.linearise(step.end, work);

  body.viscoelasticity.linearise(step.end, work);
  cost.viscosity().linearise(step.end, work);
}

void add_experiment(const Objective& objective, const Experiment& experiment, const Material& material,
                    WeightSlopes& sum) {
  Engine engine(experiment.setup, material);
  const Body& body = engine.context().body;
  std::vector<StepRecord> tape;
  std::map<std::size_t, Points> pulls;  // The slopes of the loss, by the step that ends at a measurement.
  double time_s = 0;
  for (const Measurement& measured :
       std::span(experiment.measurements).first(objective.length_of(experiment))) {
    engine.advance(measured.time_s - std::exchange(time_s, measured.time_s), measured.handling, &tape);
    const Points misses = replayed(engine, measured).positions - measured.positions;
    sum.loss += softened(misses, objective.soft_m()).squaredNorm() / 2;
    Linearisation pull(body.node_count());
    for (int i = 0; i < misses.cols(); ++i) {
      pull.add(body.skin[measured.seen[i]],
               misses.col(i) / std::sqrt(1 + misses.col(i).squaredNorm() / square(objective.soft_m())), 0.0);
    }
    pulls[tape.size() - 1] = pull.gradient();
  }

  const Points zero = Points::Zero(3, body.node_count());
  State slopes{zero, zero, zero, zero};
  Workspace workspace(body);
  Eigen::VectorXd by_node = Eigen::VectorXd::Zero(body.node_count());
  for (; !tape.empty(); tape.pop_back()) {
    if (const auto pull = pulls.find(tape.size() - 1); pull != pulls.end()) {
      slopes.position += pull->second;
    }
    step_back(tape.back(), slopes, workspace, by_node);
  }
  sum.slopes += region_shares(engine.discretisation(), material.regions).transpose() * by_node;
  sum.work += engine.work() + workspace.work();
}

}  // namespace

WeightSlopes back_propagate(const Objective& objective, const Material& material) {
  WeightSlopes sum{0, Eigen::VectorXd::Zero(std::ssize(material.regions))};
  for (const Experiment& experiment : objective.experiments()) {
    add_experiment(objective, experiment, material, sum);
  }
  return sum;
}

Material train_regions(const Objective& objective, const Material& start, double work) {
  constexpr int most_epochs = 60;
  // For each squared logarithm, beside that of the loss. Idle weights stay at 1.
  constexpr double decay = 0.01;
  constexpr double longest_step = 0.7;
  const auto count = std::ssize(start.regions);
  const auto material_at = [&](const Eigen::VectorXd& logarithms) {
    Material material = with_density(start, start.density * std::exp(logarithms.mean()));
    material.density = start.density;
    for (int region = 0; region < count; ++region) {
      material.regions[region].factor *= std::exp(logarithms[region] - logarithms.mean());
    }
    return material;
  };
  const auto cost_at = [&](const Eigen::VectorXd& logarithms) -> std::pair<double, Eigen::VectorXd> {
    const WeightSlopes found = back_propagate(objective, material_at(logarithms));
    objective.report_trial();
    work -= found.work;
    const double loss = found.loss + 1e-100;
    return {std::log(loss) + decay * logarithms.squaredNorm(), found.slopes / loss + 2 * decay * logarithms};
  };

  Eigen::VectorXd point = Eigen::VectorXd::Zero(count);
  Eigen::MatrixXd compliance = Eigen::MatrixXd::Identity(count, count);
  auto best = cost_at(point);
  double share = 1;
  for (int epoch = 0; epoch < most_epochs && share > 0.01 && (work > 0 || epoch < 3); ++epoch) {
    Eigen::VectorXd step = -compliance * best.second;
    step *= share / std::max(step.cwiseAbs().maxCoeff() / longest_step, 1.0);
    const auto tried = cost_at(point + step);
    if (const Eigen::VectorXd change = tried.second - best.second; step.dot(change) > 0) {
      const Eigen::MatrixXd shear =
          Eigen::MatrixXd::Identity(count, count) - step * change.transpose() / step.dot(change);
      compliance = shear * compliance * shear.transpose() + step * step.transpose() / step.dot(change);
    }
    share = tried.first < best.first ? 1 : share / 2;
    if (tried.first < best.first) {
      point += step;
      best = tried;
    }
  }
  return material_at(point);
}

}  // namespace limber::physics
