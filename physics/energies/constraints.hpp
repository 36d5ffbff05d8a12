#pragma once

#include <vector>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// A number that a few nodes determine. Given them in `slopes`, it fills in their directions.
using Constraint = double (*)(const Points& nodes, std::span<Slope> slopes);

double constraint_area(const Points& nodes, std::span<Slope> slopes);

/// Of a tetrahedron, with its sign. For four nodes along a curve it is in proportion to the torsion.
double constraint_volume(const Points& nodes, std::span<Slope> slopes);

/// Holds gauges to their rest values, each as a spring would.
class ConstraintEnergy final : public Energy {
 public:
  struct Term {
    std::array<int, 4> nodes{};
    double rest = 0;
    double stiffness = 0;
  };

  /// The gauge reads the first `node_count` nodes of each term.
  ConstraintEnergy(Constraint constraint, std::size_t node_count)
      : constraint_(constraint), node_count_(node_count) {}

  [[nodiscard]] double read(const std::array<int, 4>& of, const Points& nodes) const;
  void add(const Term& term) { terms_.push_back(term); }

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  Constraint constraint_;
  std::size_t node_count_;
  std::vector<Term> terms_;
};

/// A fluid in a closed surface: one pressure everywhere (Pascal), which resists a change of volume. It
/// couples all nodes.
class EnclosedFluid final : public Energy {
 public:
  EnclosedFluid(const Mesh& rest, double bulk_modulus_pa);

  double linearise(const Points& nodes, Linearisation& terms) const override;

 private:
  std::vector<Triangle> triangles_;
  double rest_volume_m3_;
  double stiffness_;
};

}  // namespace limber::physics
