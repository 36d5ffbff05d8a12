#pragma once

#include <optional>
#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// A place where two things may touch. They overlap when `normal . separation` falls below `clearance_m`.
struct Contact {
  shapes::Stencil separation;
  Eigen::Vector3d normal;
  double clearance_m = 0;
  double stiffness = 0;
  Eigen::Vector3d drift = Eigen::Vector3d::Zero();  ///< How far the other thing moves in this step.
  std::optional<double> last_overlap_m{};           ///< If known better than the start and the normal tell.
};

/// Pushes overlaps apart, and resists sliding by Coulomb's law, over one time step.
class ContactEnergy final : public Energy {
 public:
  /// Sliding is measured from `start`, and so are the normal forces that bound friction: with those held
  /// fixed, friction has a potential (Li et al. 2020). Slips under `creep_m` are resisted in proportion.
  /// `damping` is a time over that of the step: by so much an overlap's rate adds to the overlap.
  ContactEnergy(std::vector<Contact> contacts, const Points& start, double friction, double creep_m,
                double damping = 0);

  /// The sum of the normal forces that bound friction, and the same for other nodes.
  [[nodiscard]] Eigen::Array2d pressures(const Points& nodes) const;

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Contact> contacts_;
  Points origins_;           ///< Of the sliding of each,
  Eigen::VectorXd grips_n_;  ///< and the most that friction can bear there.
  double creep_m_;
  double pressure_n_ = 0;
};

}  // namespace limber::physics
