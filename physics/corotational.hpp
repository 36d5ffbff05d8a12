#pragma once

#include <vector>

#include "physics/energy.hpp"

namespace limber {

struct Elasticity {
  double young_modulus_pa = 0;
  double poisson_ratio = 0;
};

/// Linear finite elements on tetrahedra, each measured in its own rotating frame (Müller and Gross 2004).
/// An element that has turned inside out is pushed back.
class Corotational final : public Energy {
 public:
  /// `fill` is the share of each tetrahedron that is material.
  Corotational(const std::vector<Tetrahedron>& tetrahedra, const std::vector<double>& fill,
               const Points& rest, const Elasticity& material);

  double linearise(const Points& nodes, NewtonSystem& system) const override;

  /// The volume of material that belongs to each of `node_count` nodes.
  [[nodiscard]] Eigen::VectorXd node_volumes(int node_count) const;

 private:
  struct Element {
    Tetrahedron corners;
    Eigen::Matrix<double, 3, 4> shape_gradients;
    double volume_m3;
  };

  std::vector<Element> elements_;
  double mu_;  // Lamé's parameters.
  double lambda_;
};

}  // namespace limber
