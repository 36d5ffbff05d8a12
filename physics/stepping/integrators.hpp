#pragma once

#include <memory>
#include <span>

#include "physics/energies/inertia.hpp"
#include "physics/stepping/loads.hpp"
#include "physics/stepping/viscosity.hpp"

namespace limber::physics {

/// How a model's energies come, from the form that every integrator takes to that which fewest do.
enum class EnergyForm {
  constraints,  ///< Each term is a function of one number or vector.
  elements,
  modes,
  goals,  ///< Terms whose Hessians hold only if they are met one by one.
};

/// The nodes at one instant, and the step that took them there.
struct State {
  Points position;
  Points velocity;
  Points last_move{};
  Points last_gain{};  ///< Of velocity.
  double last_step_s = 0;
  Eigen::MatrixXd carried{};  ///< What an integrator keeps with each node (columns).
};

/// The energy whose minimum ends a step of backward Euler from `start`.
class ImplicitStep final : public Energy {
 public:
  /// The loads must be prepared before it is used. It does not keep them alive.
  ImplicitStep(const Loads& loads, const Points& start, const Points& velocity, double span_s);

  double linearise(const Points& nodes, Linearisation& terms) const override;

  [[nodiscard]] const Energy& viscosity() const { return viscosity_; }

 private:
  const Loads* loads_;
  Inertia inertia_;
  Viscosity viscosity_;
};

/// What back-propagation needs to know of an implicit step.
struct StepRecord {
  Loads loads;
  Points start;
  Points velocity;
  double span_s = 0;
  double extrapolation = 0;  ///< The share of the last step by which the start and its velocity lie ahead.
  Points end;
};

/// Room to work in, for one body.
struct Workspace {
  explicit Workspace(const Body& body) : body(body), slopes(body.node_count()) {}

  [[nodiscard]] Solver& solver();
  [[nodiscard]] double work() const { return other_work + slopes.work() + (made ? made->work() : 0); }

  const Body& body;
  Linearisation slopes;
  std::unique_ptr<Solver> made;
  double other_work = 0;
  std::vector<StepRecord>* tape = nullptr;
};

struct Integrator {
  std::string_view name;
  /// Takes one step, and leaves the forces in the loads. Returns false if it failed.
  bool (*step)(State& state, Loads& loads, Workspace& workspace);
  std::optional<EnergyForm> takes;  ///< Nothing if it has a law of its own, and serves only that model.
  /// The longest step that it can take. Null if any will do.
  double (*longest_step_s)(const State& state, Loads& loads) = nullptr;
  bool has_inertia = true;
  Strain (*strain_at_nodes)(const State& state) = nullptr;  ///< If the elements do not tell it.
};

[[nodiscard]] std::span<const Integrator> integrators();

// In implicit.cpp.
bool step_backward_euler(State& state, Loads& loads, Workspace& workspace);
bool step_bdf2(State& state, Loads& loads, Workspace& workspace);
bool step_to_equilibrium(State& state, Loads& loads, Workspace& workspace);

// In explicit.cpp.
bool step_symplectic_euler(State& state, Loads& loads, Workspace& workspace);
bool step_verlet(State& state, Loads& loads, Workspace& workspace);
bool step_runge_kutta(State& state, Loads& loads, Workspace& workspace);
double stable_step_s(const State& state, Loads& loads);

// In grains.cpp.
bool step_grains(State& state, Loads& loads, Workspace& workspace);
double grains_step_s(const State& state, Loads& loads);
Strain strain_of_grains(const State& state);

// In xpbd.cpp.
bool step_xpbd(State& state, Loads& loads, Workspace& workspace);

}  // namespace limber::physics
