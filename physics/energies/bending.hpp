#pragma once

#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// A joint of a rod or an inner edge of a sheet.
struct Hinge {
  shapes::Stencil turn;  ///< A vector whose length is the angle of the hinge, for small angles.
  double leverage = 0;   ///< The energy is rigidity * leverage * (angle - rest_rad)^2 / 2.
  double rest_rad = 0;   ///< It has no direction, so that a curved rod may roll about its own axis.
};

/// The hinges of a curve or a surface that stretches little, as if straight or flat when relaxed.
/// Their angles are then linear in the vertices (Bergou et al. 2006).
[[nodiscard]] std::vector<Hinge> hinges_of(const Mesh& rest);

/// Straightens a rod or flattens a sheet.
class Bending final : public Energy {
 public:
  /// `rigidity` is in N m^2 for a rod and N m for a sheet. Beyond `yield_rad` the moment stops growing, so
  /// that a crease costs no more than the same turn spread over several hinges.
  Bending(std::vector<Hinge> hinges, double rigidity, double yield_rad);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Hinge> hinges_;
  double rigidity_;
  double yield_rad_;
};

}  // namespace limber::physics
