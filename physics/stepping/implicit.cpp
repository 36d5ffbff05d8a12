#include <limber/error.hpp>

#include "physics/solvers/minimise.hpp"
#include "physics/stepping/integrators.hpp"

namespace limber::physics {
namespace {

/// Backward Euler from a start that lies `extrapolation` times the last step ahead. That makes it BDF2.
bool step_from_ahead(State& state, Loads& loads, Workspace& workspace, double extrapolation, double span_s) {
  constexpr int most_steps = 30;
  Points start = state.position;
  Points velocity = state.velocity;
  if (extrapolation > 0) {
    start += extrapolation * state.last_move;
    velocity += extrapolation * state.last_gain;
  }
  Points end = workspace.solver().moved(start, span_s * velocity);
  const ImplicitStep cost(loads, start, velocity, span_s);
  const double tolerance_m = std::min(0.1 * loads.context().size_m * square(loads.step_s()),
                                      loads.may_touch() ? loads.context().contact_tolerance_m : HUGE_VAL);
  const auto converges = [&] {
    loads.prepare(start, end, span_s);
    return minimise(cost, end, workspace.solver(), workspace.slopes, tolerance_m, most_steps) <=
           std::max(tolerance_m, 0.02 * loads.context().spacing_m);
  };
  if (!converges()) {
    return false;
  }
  const bool is_jolted = loads.is_jolted(end);
  if (is_jolted) {
    loads.press(end);
    if (!converges()) {
      return false;
    }
  }
  workspace.slopes.clear();
  loads.exert(end, workspace.slopes);
  if (workspace.tape != nullptr) {
    workspace.tape->push_back({loads, start, velocity, span_s, extrapolation, end});
  }
  velocity = (end - start) / span_s;
  // BDF2 would carry the jolt of an impact on into a bounce.
  state = {end, velocity, end - state.position, velocity - state.velocity, is_jolted ? 0 : loads.step_s()};
  return true;
}

}  // namespace

ImplicitStep::ImplicitStep(const Loads& loads, const Points& start, const Points& velocity, double span_s)
    : loads_(&loads),
      inertia_(loads.body().mass_kg, start + span_s * (velocity + span_s * loads.acceleration()), span_s),
      viscosity_(loads.body().viscoelasticity, start, loads.body().damping_s / span_s) {}

double ImplicitStep::linearise(const Points& nodes, Linearisation& terms) const {
  const Body& body = loads_->body();
  double energy = 0;
  for (const Energy* const part : std::initializer_list<const Energy*>{
           &inertia_, &viscosity_, loads_, &body.elasticity, &body.viscoelasticity}) {
    energy += part->linearise(nodes, terms);
  }
  return energy;
}

bool step_backward_euler(State& state, Loads& loads, Workspace& workspace) {
  return step_from_ahead(state, loads, workspace, 0, loads.step_s());
}

bool step_bdf2(State& state, Loads& loads, Workspace& workspace) {
  const double growth = loads.step_s() / state.last_step_s;
  if (!(growth < 2)) {  // It has no past, or would be unstable.
    return step_backward_euler(state, loads, workspace);
  }
  return step_from_ahead(state, loads, workspace, square(growth) / (1 + 2 * growth),
                         loads.step_s() * (1 + growth) / (1 + 2 * growth));
}

/// Steps of backward Euler from rest, ever longer. Unlike Newton's method alone, that finds a stable
/// equilibrium, and copes with a body that is free to turn or slide.
bool step_to_equilibrium(State& state, Loads& loads, Workspace& workspace) {
  constexpr int most_passes = 200;
  constexpr int most_steps = 40;
  constexpr double longest_s = 3;
  const double size_m = loads.context().size_m;
  Points nodes = state.position;
  double span_s = 0.02;
  for (int pass = 0; pass < most_passes; ++pass) {
    const Points before = nodes;
    loads.prepare(state.position, nodes, HUGE_VAL);
    const double left_m = minimise(ImplicitStep(loads, before, 0 * before, span_s), nodes, workspace.solver(),
                                   workspace.slopes, 1e-8 * size_m, most_steps);
    if (std::isinf(left_m)) {
      return false;
    }
    const double move_m = (nodes - before).cwiseAbs().maxCoeff();
    if (span_s == longest_s && std::max(move_m, left_m) < 1e-6 * size_m) {
      workspace.slopes.clear();
      loads.exert(nodes, workspace.slopes);
      state = {nodes, Points::Zero(3, nodes.cols())};
      return true;
    }
    span_s = std::min(span_s * (move_m < 0.02 * size_m ? 4 : move_m < 0.2 * size_m ? 1.2 : 0.7), longest_s);
    loads.press(nodes);
  }
  throw InputError(
      "the object finds no equilibrium: hold it or give it something to rest on, or choose another "
      "integrator");
}

}  // namespace limber::physics
