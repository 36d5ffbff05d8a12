#pragma once

#include <vector>

#include "physics/energy.hpp"

namespace limber {

/// A place where two things may touch. They overlap when `normal . separation` falls below `clearance_m`.
struct Contact {
  Stencil separation;
  Eigen::Vector3d normal;
  double clearance_m = 0;
  double stiffness = 0;
};

/// Pushes overlaps apart, and resists sliding by Coulomb's law, over one time step.
class ContactEnergy final : public Energy {
 public:
  /// Sliding is measured from `start`, and so are the normal forces that bound friction: with those held
  /// fixed, friction has a potential (Li et al. 2020). Slips under `creep_m` are resisted in proportion.
  ContactEnergy(std::vector<Contact> contacts, const Points& start, double friction, double creep_m);

  double linearise(const Points& nodes, NewtonSystem& system) const override;

 private:
  std::vector<Contact> contacts_;
  Points start_;
  double friction_;
  double creep_m_;
};

}  // namespace limber
