#pragma once

#include <vector>

#include "physics/energy.hpp"

namespace limber {

/// A joint of a rod or an inner edge of a sheet.
struct Hinge {
  Stencil turn;         ///< A vector whose length is the angle of the hinge, for small angles.
  double leverage = 0;  ///< The energy is rigidity * leverage * angle^2 / 2.
};

/// The hinges of a curve or a surface that is straight or flat when relaxed, and stretches little.
/// Their angles are then linear in the vertices (Bergou et al. 2006).
[[nodiscard]] std::vector<Hinge> hinges_of(const Mesh& rest);

/// Straightens a rod or flattens a sheet.
class Bending final : public Energy {
 public:
  /// `rigidity` is in N m^2 for a rod and N m for a sheet. Beyond `yield_rad` the moment stops growing, so
  /// that a crease costs no more than the same turn spread over several hinges.
  Bending(std::vector<Hinge> hinges, double rigidity, double yield_rad);

  double linearise(const Points& nodes, NewtonSystem& system) const override;

 private:
  std::vector<Hinge> hinges_;
  double rigidity_;
  double yield_rad_;
};

}  // namespace limber
