#pragma once

#include <map>

#include "physics/stepping/context.hpp"

namespace limber::physics {

/// All that acts on a body from outside during one time step.
class Loads final : public Energy {
 public:
  struct Probe {
    Sphere ball;            ///< At the end of the step,
    Eigen::Vector3d shift;  ///< and how far it goes in it.
  };

  /// What differs from step to step.
  struct Action {
    double step_s = 0;
    Points acceleration;  ///< Of each node, if it were free.
    std::map<int, Springs> grips{};
    std::map<int, Probe> probes{};
    std::vector<Contact> self_contacts{};
    bool has_friction = true;
    EnergySum twists{};
    Histories histories{};
  };

  /// The body is at `nodes` when the step begins. It does not keep `context` alive.
  Loads(const SimulationContext& context, Action action, const Points& nodes);

  /// Friction and drag depend on speed. This fixes them for a move from `start` to about `guess` in `span_s`,
  /// which is infinite for a body at rest.
  void prepare(const Points& start, const Points& guess, double span_s);

  /// From now on friction bears what the normal forces at these nodes allow, at the end of the step.
  void press(const Points& nodes);

  /// Whether the normal forces at these nodes are far from those that friction was given.
  [[nodiscard]] bool is_jolted(const Points& nodes) const;

  /// Gravity is not among them: see `acceleration`.
  double linearise(const Points& nodes, Linearisation& terms) const override;

  /// The same, noting the force of each source.
  void exert(const Points& nodes, Linearisation& terms);

  [[nodiscard]] const SimulationContext& context() const { return *context_; }
  [[nodiscard]] const Body& body() const { return context_->body; }
  [[nodiscard]] double step_s() const { return action_.step_s; }
  [[nodiscard]] const Points& acceleration() const { return action_.acceleration; }
  [[nodiscard]] const Action& action() const { return action_; }
  [[nodiscard]] bool may_touch() const;
  [[nodiscard]] const Forces& forces() const { return forces_; }

  /// For an integrator that finds them without `exert`.
  void set_forces(Forces forces) { forces_ = std::move(forces); }

 private:
  [[nodiscard]] Springs drag(const Points& start, double span_s) const;

  const SimulationContext* context_;
  Action action_;
  Points pressed_;  ///< Vertices.
  bool is_pressed_at_end_ = false;
  EnergySum unnamed_;
  std::vector<ContactEnergy> obstacles_;
  std::map<int, ContactEnergy> probes_;
  Forces forces_;
};

}  // namespace limber::physics
